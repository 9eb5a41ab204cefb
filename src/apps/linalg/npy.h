// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include "src/apps/linalg/elements.h"
#include "src/apps/linalg/shape.h"
#include "src/sdk/input.h"

namespace ebbwork::linalg {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  Type type = Type::kFloat64;
  Shape shape;
  bool fortran_order = false;
  bool big_endian = false;
  std::uint64_t data_offset = 0;  // in the input
};

// The bytes of one .npy file within an input, which may be an archive of several.
struct NpyFile {
  sdk::Input input;
  std::uint64_t offset = 0;
  std::uint64_t size = input.size();
};

// Throws InputError, also if the file is not as long as the header says.
NpyHeader read_npy_header(const NpyFile& file);

// Makes the header for little-endian data in C order.
Bytes make_npy_header(Type type, const Shape& shape);

}  // namespace ebbwork::linalg
