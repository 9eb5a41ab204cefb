#include "src/apps/linalg/shape.h"

#include <fmt/format.h>

#include <algorithm>

namespace ebbwork::linalg {

std::string describe(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Shape leading_axes(const Shape& shape, std::size_t inner_axes) {
  Shape leading = shape;
  leading.resize(shape.size() - inner_axes);
  return leading;
}

std::optional<std::uint64_t> product_of(const Shape& shape, std::uint64_t factor) {
  for (const std::uint64_t length : shape) {
    if (length > 0 && __builtin_mul_overflow(factor, length, &factor)) return std::nullopt;
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : factor;
}

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape both = a.size() < b.size() ? b : a;
  for (std::size_t axis = both.size() - shorter.size(); const std::uint64_t length : shorter) {
    std::uint64_t& other = both[axis++];
    if (other == 1) other = length;
    if (length != 1 && length != other) return std::nullopt;
  }
  return both;
}

}  // namespace ebbwork::linalg
