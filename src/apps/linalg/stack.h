#pragma once

#include "ebbwork/linalg/npy.h"

namespace ebbwork::linalg {

// A .npy file's data, seen as [count][rows][columns]. It is plain data.
struct Stack {
  // With `stacked`, the first axis counts the matrices. At most two other axes follow.
  static Stack of(const NpyHeader& header, bool stacked);

  // Some of its matrices, row after row and little-endian. With `as_complex`, real numbers become
  // complex ones. Throws InputError if the file has become too short.
  void read(const sdk::Input& input, std::size_t first, std::size_t wanted, bool as_complex,
            Bytes& to) const;

  Type type = Type::kReal;
  bool fortran_order = false;
  bool big_endian = false;
  std::uint64_t data_offset = 0;
  std::size_t count = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

}  // namespace ebbwork::linalg
