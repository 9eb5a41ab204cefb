#include <bit>

#include "ebbwork/kernels/common/simd_targets.h"
#include "ebbwork/kernels/triplet/triplet.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ebbwork/kernels/triplet/highway.cpp"
#include <hwy/foreach_target.h>

#include "ebbwork/kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Screens one bin in each lane for three peaks anywhere, which noise seldom has, and leaves their
// spacing to the reference's search.
class HighwayTriplet : public TripletProblem::Kernel {
public:
  static std::optional<double> estimate(const TripletProblem& problem) {
    if (problem.grid.bins % kLanes != 0) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwayTriplet(const TripletProblem& problem)
      : grid_(problem.grid), window_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, TripletLevels levels,
           std::vector<WindowId>& found) override {
    const std::size_t windows = grid_.windows();
    for (std::size_t group = bins.first / kLanes * kLanes; group < bins.end; group += kLanes) {
      for (std::uint32_t index = 0; index < windows; ++index) {
        const float* const columns = &power[grid_.start_of(index) * grid_.bins + group];
        for (std::uint64_t bits = screen(columns, levels.peak); bits != 0; bits &= bits - 1) {
          const auto bin = static_cast<std::uint32_t>(group + std::countr_zero(bits));
          if (!bins.contains(bin)) continue;
          grid_.gather(power, bin, index, window_);
          if (has_triplet(window_, levels)) found.push_back({bin, index});
        }
      }
    }
  }

private:
  // The lanes whose third greatest point may be a peak.
  [[nodiscard]] std::uint64_t screen(const float* columns, float peak_level) const {
    Floats total = zeros();
    Floats first = zeros();
    Floats second = zeros();
    Floats third = zeros();
    for (std::size_t row = 0; row < grid_.window;) {
      Floats run = zeros();
      for (const std::size_t end = std::min(row + kSumRun, grid_.window); row < end; ++row) {
        const Floats point = load(columns + row * grid_.bins);
        run = run + point;
        third = max_power(third, hn::Min(second, point));
        second = max_power(second, hn::Min(first, point));
        first = max_power(first, point);
      }
      total = total + run;
    }
    constexpr float kRounding = 1 - 1e-4F;
    const float level = peak_level * kRounding / static_cast<float>(grid_.window);
    return bits_of(hn::And(third >= total * splat(level), total > zeros()));
  }

  WindowGrid grid_;
  std::vector<float> window_;
};

void add_variants(planner::Variants<TripletProblem>& variants) {
  variants.push_back(planner::variant_of<TripletProblem, HighwayTriplet>("highway", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

void add_highway_triplet(planner::Variants<TripletProblem>& variants) {
  add_for_each_target<TripletProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
