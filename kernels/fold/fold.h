#pragma once

#include "ebbwork/kernels/common/arrays.h"

namespace ebbwork::kernels {

// Sums. In plans, this is two families: "scan" and "reduce".
struct FoldProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // For a scan, sums[i] = values[0] + ... + values[i], and the two may be the same memory.
    // Otherwise `sums` is only the last of those. Floats may be added in any order.
    //   values: at least one
    virtual void run(ByteView values, std::span<std::byte> sums) = 0;
  };

  Element element = Element::kFloat;  // not a signed integer; see wrapping()
  bool scan = false;
  std::size_t size = 0;

  static const planner::Variants<FoldProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] FoldProblem specimen() const { return {element, scan, typical_size(size)}; }
  [[nodiscard]] planner::Answers examine(Kernel& kernel) const;
  [[nodiscard]] planner::Practice practice(Kernel& kernel) const;
  auto operator<=>(const FoldProblem&) const = default;
};

void add_highway_fold(planner::Variants<FoldProblem>& variants);

}  // namespace ebbwork::kernels
