// Helpers that the kernel families for arrays share.
#pragma once

#include <bit>
#include <random>
#include <vector>

#include "kernels/common/element.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// Returns the length that represents `size` in plans. There are three: one that fits the L1 cache,
// one that fits the L2 cache, and one that fits neither.
std::size_t typical_size(std::size_t size);

// The array kernels take any length, so they are all checked with these lengths, most of which end
// partway through a vector or a tile.
std::span<const std::size_t> awkward_sizes();

// Whole numbers from 0 to `most`. Floats add such numbers exactly, in any order.
template <class T>
std::vector<T> whole_numbers(std::size_t count, std::uint64_t most) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % (most + 1));
  return values;
}

template <class T>
planner::CheckResult exact_result(std::size_t size, planner::GuardedArray<T>& output) {
  planner::CheckResult result{fmt::format("a size of {}", size), {}};
  for (const T value : output.output()) result.exact.push_back(std::bit_cast<BitsOf<T>>(value));
  return result;
}

// Returns input for benchmarks. The numbers are small enough that no sum reaches infinity.
Bytes benchmark_numbers(Element element, std::size_t count);

}  // namespace ebbwork::kernels
