// The shapes of arrays, and NumPy's rule for combining them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ebbwork::linalg {

using Shape = std::vector<std::uint64_t>;

// NumPy 2 has the same limit.
inline constexpr std::size_t kMostAxes = 64;

// Writes a shape as Python does, such as "(3,)".
std::string describe(const Shape& shape);

// Drops the last `inner_axes` axes. The shape must have at least that many.
Shape leading_axes(const Shape& shape, std::size_t inner_axes);

// Multiplies `factor` by all the lengths. It gives nothing if the product of those that are not 0
// overflows.
std::optional<std::uint64_t> product_of(const Shape& shape, std::uint64_t factor = 1);

// The shapes are aligned at their ends, and an axis that is absent or of length 1 is repeated to
// match the other. It gives nothing if they do not go together.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

}  // namespace ebbwork::linalg
