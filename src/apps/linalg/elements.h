// NumPy's types of number, and their conversion to those that kernels take.
#pragma once

#include <optional>
#include <string_view>

#include "src/base/bytes.h"

namespace ebbwork::linalg {

enum class Type : std::uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

// A code is as in a .npy header, without the byte order: "f8" for float64.
std::optional<Type> type_with_code(std::string_view code);
std::string_view code_of(Type type);
// Returns NumPy's name for the type.
std::string_view describe(Type type);
std::size_t bytes_in(Type type);

inline bool is_complex(Type type) {
  return type == Type::kComplex64 || type == Type::kComplex128;
}

inline bool is_single_precision(Type type) {
  return type == Type::kFloat32 || type == Type::kComplex64;
}

inline Type floating_type(bool complex, bool single) {
  if (single) return complex ? Type::kComplex64 : Type::kFloat32;
  return complex ? Type::kComplex128 : Type::kFloat64;
}

// Converts in place. `buffer` starts with elements as a file has them, and ends up full of native
// doubles, or with `as_complex`, of pairs of them. A complex type needs `as_complex`.
void widen(Type type, bool big_endian, bool as_complex, std::span<std::byte> buffer);

// Rounds the doubles to floats.
void narrow(Bytes& numbers);

}  // namespace ebbwork::linalg
