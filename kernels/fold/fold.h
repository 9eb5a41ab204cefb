#pragma once

#include "kernels/common/arrays.h"

namespace ebbwork::kernels {

// The type in which a long sum is accumulated. A float would stop counting at 2^24.
template <class T>
using LongSum = std::conditional_t<std::is_same_v<T, float>, double, T>;

// Sums the elements of an array. The planner treats this as two families, "scan" and "reduce".
struct FoldProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // For a scan, sums[i] = values[0] + ... + values[i], and the two may be the same memory.
    // Otherwise `sums` is only the last of those. Floats may be added in any order that keeps
    // the error under 1e-5 of the sum of their sizes.
    //   values: at least one
    virtual void run(ByteView values, std::span<std::byte> sums) = 0;
  };

  Element element = Element::kFloat;  // not a signed integer; see wrapping()
  bool scan = false;
  std::size_t size = 0;

  static const planner::Variants<FoldProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] FoldProblem representative() const { return {element, scan, typical_size(size)}; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const FoldProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_fold_variants(planner::Variants<FoldProblem>& variants);

}  // namespace ebbwork::kernels
