#include <bit>

#include "kernels/common/simd_targets.h"
#include "kernels/triplet/triplet.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/triplet/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Screens one bin in each lane for three peaks anywhere, which noise seldom has, and leaves their
// spacing to the reference's search. A strip of several vectors uses more of each page and cache
// line that it touches, and needs more registers.
template <std::size_t Vectors>
class HighwayTriplet : public TripletProblem::Kernel {
public:
  static std::optional<double> estimate(const TripletProblem& problem) {
    if (problem.grid.bins % kStrip != 0) return std::nullopt;
    return kVectorCost * (kStrip > kLanes ? 0.8 : 1);
  }

  explicit HighwayTriplet(const TripletProblem& problem)
      : grid_(problem.grid), window_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, TripletLevels levels,
           std::vector<WindowId>& found) override {
    const std::size_t windows = grid_.windows();
    for (std::size_t group = bins.first / kStrip * kStrip; group < bins.end; group += kStrip) {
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
  static constexpr std::size_t kStrip = Vectors * kLanes;
  static_assert(kStrip <= 64);

  struct Tally {
    Floats total;
    Floats run;
    Floats first;
    Floats second;
    Floats third;

    HWY_INLINE void add(Floats point) {
      run = run + point;
      third = max_power(third, hn::Min(second, point));
      second = max_power(second, hn::Min(first, point));
      first = max_power(first, point);
    }
  };

  // The bins of a strip whose third greatest point may be a peak.
  [[nodiscard]] std::uint64_t screen(const float* columns, float peak_level) const {
    std::array<Tally, Vectors> tallies;
    tallies.fill({zeros(), zeros(), zeros(), zeros(), zeros()});
    for (std::size_t row = 0; row < grid_.window;) {
      for (const std::size_t end = std::min(row + kSumRun, grid_.window); row < end; ++row) {
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < Vectors; ++v)
          tallies[v].add(load(columns + row * grid_.bins + v * kLanes));
      }
      for (Tally& tally : tallies) {
        tally.total = tally.total + tally.run;
        tally.run = zeros();
      }
    }
    constexpr float kRounding = 1 - 1e-4F;
    const Floats level = splat(peak_level * kRounding / static_cast<float>(grid_.window));
    std::uint64_t bits = 0;
    for (std::size_t v = 0; v < Vectors; ++v) {
      const Tally& tally = tallies[v];
      bits |= bits_of(hn::And(tally.third >= tally.total * level, tally.total > zeros()))
              << (v * kLanes);
    }
    return bits;
  }

  WindowGrid grid_;
  std::vector<float> window_;
};

void add_variants(planner::Variants<TripletProblem>& variants) {
  variants.push_back(planner::variant_of<TripletProblem, HighwayTriplet<1>>("strip1", kTarget));
  variants.push_back(planner::variant_of<TripletProblem, HighwayTriplet<4>>("strip4", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_triplet(planner::Variants<TripletProblem>& variants) {
  add_for_each_target<TripletProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
