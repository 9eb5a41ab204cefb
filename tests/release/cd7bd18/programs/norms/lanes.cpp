// One variant for each instruction set.

#include <ebbwork/kernels/common/simd_targets.h>

#include "norms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace norms::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct InLanes : Squares::Kernel {
  static constexpr int kRevision = 3;
  std::size_t length;

  static std::optional<double> estimate(const Squares& problem) {
    return problem.length % 64 == 0 ? std::optional(0.5) : std::nullopt;
  }
  explicit InLanes(const Squares& problem) : length(problem.length) {}
  void run(Floats rows, std::span<float> sums) override {
    const hn::ScalableTag<float> d;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      auto sum = hn::Zero(d);
      for (std::size_t i = 0; i < length; i += hn::Lanes(d)) {
        const auto values = hn::LoadU(d, &rows[row * length + i]);
        sum = hn::MulAdd(values, values, sum);
      }
      sums[row] = hn::GetLane(hn::SumOfLanes(d, sum));
    }
  }
};

void add_variants(planner::Variants<Squares>& variants) {
  variants.push_back(
      planner::variant_of<Squares, InLanes>("lanes", device::SimdTarget{HWY_TARGET}));
}

}  // namespace
}  // namespace norms::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace norms {

HWY_EXPORT(add_variants);

void add_lanes(planner::Variants<Squares>& variants) {
  kernels::add_for_each_target<Squares>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace norms
#endif
