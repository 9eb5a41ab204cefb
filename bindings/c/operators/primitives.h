// The operations that an operator's expression is made of.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "kernels/common/element.h"

namespace ebbwork::bindings {

using kernels::Element;

// An integer has 64 bits. A real number is a float if the array's elements are, and else a double.
enum class Type : std::uint8_t { kInteger, kReal };

// An integer, or the bits of a double.
using Value = std::int64_t;

template <class T>
Value to_value(T number) {
  if constexpr (std::is_integral_v<T>) {
    return number;
  } else {
    return std::bit_cast<Value>(static_cast<double>(number));
  }
}

template <class T>
T from_value(Value value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(std::bit_cast<double>(value));
  }
}

// It has a result for any operands, so both sides of a choice can be computed.
struct Primitive {
  std::string_view name;
  std::size_t operands = 0;
  Type takes = Type::kInteger;  // for x and y; the third operand, z, is always an integer
  Type gives = Type::kInteger;
  std::string_view opencl;  // sets r from x, y and z
  Value (*on_cpu)(Value x, Value y, Value z) = nullptr;
};

// Where a name has a primitive for each type, that for integers comes first.
std::span<const Primitive> primitives_for(Element element);

}  // namespace ebbwork::bindings
