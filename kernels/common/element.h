// The types of number that arrays hold. An array kernel takes raw bytes, and an Element that says
// what they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace ebbwork::kernels {

enum class Element : std::uint8_t { kInt, kUint, kLong, kUlong, kFloat, kDouble };

template <class T>
concept Number = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <Number T>
constexpr Element element_of() {
  constexpr bool kWide = sizeof(T) == 8;
  if (std::is_floating_point_v<T>) return kWide ? Element::kDouble : Element::kFloat;
  if (std::is_signed_v<T>) return kWide ? Element::kLong : Element::kInt;
  return kWide ? Element::kUlong : Element::kUint;
}

// Calls `function` with a zero of that type.
template <class Function>
auto with_type(Element element, const Function& function) {
  if (element == Element::kInt) return function(std::int32_t{});
  if (element == Element::kUint) return function(std::uint32_t{});
  if (element == Element::kLong) return function(std::int64_t{});
  if (element == Element::kUlong) return function(std::uint64_t{});
  if (element == Element::kFloat) return function(float{});
  return function(double{});
}

inline std::size_t bytes_in(Element element) {
  return with_type(element, [](auto zero) { return sizeof zero; });
}

inline bool is_floating(Element element) {
  return element >= Element::kFloat;
}

// Returns the unsigned type for a signed integer type, and any other type unchanged. Sums and
// products wrap around, so they have the same bits in both types and one kernel serves both.
inline Element wrapping(Element element) {
  if (element == Element::kInt) return Element::kUint;
  return element == Element::kLong ? Element::kUlong : element;
}

// Returns the type's name in OpenCL C.
std::string_view name_of(Element element);

// A user's function of two elements, `a` and `b`, in OpenCL C.
struct OperatorText {
  std::string_view name;
  std::string_view body;
  Element element = Element::kFloat;  // which may be signed where the problem's is not
};

}  // namespace ebbwork::kernels
