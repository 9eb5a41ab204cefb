// The shapes of arrays, and NumPy's rule for combining them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ebbwork::linalg {

using Shape = std::vector<std::uint64_t>;

// As in NumPy 2.
inline constexpr std::size_t kMostAxes = 64;

// As Python writes it, such as "(3,)".
std::string describe(const Shape& shape);

// All but the last `inner_axes`, which it must have.
Shape leading_axes(const Shape& shape, std::size_t inner_axes);

// `factor` times all the lengths. Nothing if that overflows, even with the zeros left out.
std::optional<std::uint64_t> product_of(const Shape& shape, std::uint64_t factor = 1);

// The shapes are aligned at their ends, and an axis that is absent or of length 1 is repeated to
// match the other. Nothing if they do not go together.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

}  // namespace ebbwork::linalg
