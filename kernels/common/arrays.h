// What the families of arrays share.
#pragma once

#include <bit>
#include <random>
#include <vector>

#include "kernels/common/element.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// The length that stands for `size` in plans: one that fits the first cache, the second, or
// neither.
std::size_t typical_size(std::size_t size);

// Their kernels take any length, so every checks has these, which end within a vector or a tile.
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
planner::CheckResult exact_answer(std::size_t size, planner::GuardedArray<T>& output) {
  planner::CheckResult answer{fmt::format("a size of {}", size), {}};
  for (const T value : output.output()) answer.exact.push_back(std::bit_cast<BitsOf<T>>(value));
  return answer;
}

// Numbers to practise on, which no sum takes to infinity.
Bytes benchmark_numbers(Element element, std::size_t count);

}  // namespace ebbwork::kernels
