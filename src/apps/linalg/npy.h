// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <vector>

#include "ebbwork/sdk/input.h"

namespace ebbwork::linalg {

enum class Type : std::uint8_t { kByte, kReal, kComplex };

std::size_t bytes_in(Type type);

struct NpyHeader {
  Type type = Type::kReal;
  std::vector<std::uint64_t> shape;
  bool fortran_order = false;
  bool big_endian = false;
  std::uint64_t data_offset = 0;
};

// Throws InputError, also if the file is not as long as the header says.
NpyHeader read_npy_header(const sdk::Input& input);

// For little-endian data in C order.
Bytes make_npy_header(Type type, const std::vector<std::uint64_t>& shape);

// As Python writes it, such as "(3,)".
std::string describe(const std::vector<std::uint64_t>& shape);
// As NumPy calls it.
std::string_view describe(Type type);

}  // namespace ebbwork::linalg
