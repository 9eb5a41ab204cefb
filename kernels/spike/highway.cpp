#include "kernels/common/simd_targets.h"
#include "kernels/spike/spike.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spike/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/peak-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

template <std::size_t Chains>
class HighwaySpike : public SpikeProblem::Kernel {
public:
  static std::optional<double> estimate(const SpikeProblem& problem) {
    if (problem.length % (Chains * kLanes) != 0) return std::nullopt;
    return kVectorCost * (Chains > 1 ? 0.8 : 1);
  }

  explicit HighwaySpike(const SpikeProblem& problem) : length_(problem.length) {}

  void run(std::span<const float> power, std::span<float> peaks) override {
    for (std::size_t b = 0; b < peaks.size(); ++b) {
      const float* const spectrum = &power[b * length_];
      const auto powers = [spectrum](std::size_t k) HWY_ATTR { return load(spectrum + k); };
      peaks[b] = peak_share<Chains>(powers, length_) * static_cast<float>(length_);
    }
  }

private:
  std::size_t length_;
};

void add_variants(planner::Variants<SpikeProblem>& variants) {
  variants.push_back(planner::variant_of<SpikeProblem, HighwaySpike<1>>("one_chain", kTarget));
  variants.push_back(planner::variant_of<SpikeProblem, HighwaySpike<4>>("four_chains", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_spike(planner::Variants<SpikeProblem>& variants) {
  add_for_each_target<SpikeProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
