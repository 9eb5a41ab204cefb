#include <bit>
#include <cmath>

#include "kernels/common/simd_targets.h"
#include "kernels/gaussian/gaussian.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gaussian/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Screens one bin in each lane, with a bound that costs five operations a centre. Every variance is
// at least 1, so for a baseline b
//   null <= scale * sum of (g / b - 1)^2 = scale * (sum of g^2 / b^2 - 2 sum of g / b + points)
// The few centres that remain are fitted one by one, with the points across the lanes.
//
// A column's rows lie so far apart that they compete for one set of each cache. So the columns are
// first copied in tiles, which are `Tile` vectors wide.
template <std::size_t Tile>
class HighwayGaussian : public GaussianProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const GaussianProblem& problem) {
    if (problem.bins % kLanes != 0 || problem.points % std::max<std::size_t>(kLanes, 2) != 0 ||
        problem.points > UINT16_MAX)
      return std::nullopt;
    return kVectorCost * (Tile == 8 ? 0.9 : 1);
  }

  explicit HighwayGaussian(const GaussianProblem& problem)
      : problem_(problem),
        beam_(problem),
        rows_per_point_(problem.rows / problem.points),
        scale_(static_cast<float>(rows_per_point_) / static_cast<float>(problem.points)),
        tile_(Tile * (problem.points + 1) * kLanes),
        sums_((problem.points + 1) * kLanes),
        column_(problem.points),
        open_(problem.points + 1),
        high_(problem.points + 1) {
    for (std::size_t i = 0; i < 2 * problem.points - 1; ++i) {
      // Far weights would be subnormal numbers, which are slow and change nothing.
      const double exact = beam_.weight(i, problem.points - 1);
      const double weight = exact < 1e-14 ? 0 : exact;
      weights_.push_back(static_cast<float>(weight));
      weight_roots_.push_back(static_cast<float>(std::sqrt(weight)));
    }
    for (std::size_t t = problem.edge; t + problem.edge < problem.points; ++t) {
      const BinRange excluded = beam_.around(t, 2 * beam_.reach());
      const std::size_t rest = problem.points - excluded.size();
      if (rest > 0)
        centres_.push_back(
            {static_cast<std::uint32_t>(t), static_cast<std::uint32_t>(excluded.first * kLanes),
             static_cast<std::uint32_t>(excluded.end * kLanes), 1 / static_cast<float>(rest)});
    }
  }

  void run(std::span<const float> power, BinRange bins, const GaussianLimits& limits,
           std::vector<GaussianFit>& fits) override {
    column_of_ = 0;
    for (std::size_t first = bins.first; first < bins.end; first += Tile * kLanes) {
      const std::size_t vectors = std::min(Tile, (bins.end - first) / kLanes);
      copy_tile(&power[first], vectors);
      for (std::size_t v = 0; v < vectors; ++v) search(series(v), first + v * kLanes, limits, fits);
    }
  }

private:
  struct Centre {
    std::uint32_t index;
    // The baseline leaves out the points between these two places in `sums_`.
    std::uint32_t first;
    std::uint32_t end;
    float share;  // the weight of each remaining point in the baseline
  };
  // One of `centres_`, at which some lanes may yet hold a fit.
  struct Open {
    std::uint16_t centre;
    std::uint16_t lanes;
  };
  // The same, for lanes whose peak is high enough too.
  struct High {
    alignas(kLanes * sizeof(float)) std::array<float, kLanes> baseline;
    std::array<float, kLanes> ratio;
    std::uint32_t centre;
    std::uint64_t lanes;
  };
  struct Moments {
    Floats sum;
    Floats squares;
    Floats greatest;
  };

  // Returns the place in `weights_` where the weights of points 0, 1, ... start for this centre.
  [[nodiscard]] std::size_t table_start(std::size_t centre) const {
    return problem_.points - 1 - centre;
  }

  // [points][kLanes]
  [[nodiscard]] float* series(std::size_t vector) const {
    return tile_.data() + vector * (problem_.points + 1) * kLanes;
  }

  void copy_tile(const float* row, std::size_t vectors) const {
    constexpr std::size_t kRowsAhead = 4;
    const std::size_t bins = problem_.bins;
    const std::size_t stride = series(1) - series(0);
    float* to = series(0);
    for (std::size_t i = 0, points = problem_.points; i < points; ++i, to += kLanes) {
      std::array<Floats, Tile> sums;
      sums.fill(zeros());
      for (std::size_t rows = rows_per_point_; rows > 0; --rows, row += bins) {
        HWY_UNROLL(16)
        for (std::size_t v = 0; v < Tile; ++v) {
          if (v * kLanes % 16 == 0) prefetch(row, kRowsAhead * bins + v * kLanes);
          if (v < vectors) sums[v] = sums[v] + load(row + v * kLanes);
        }
      }
      HWY_UNROLL(16)
      for (std::size_t v = 0; v < Tile; ++v) store(sums[v], to + v * stride);
    }
  }

  HWY_INLINE Moments sum_up(const float* series) const {
    Moments moments{zeros(), zeros(), zeros()};
    float* const sums = sums_.data();
    // Two points at a time make the chains of dependent operations half as long.
    for (std::size_t i = 0, points = problem_.points; i < points; i += 2) {
      const Floats first = load(series + i * kLanes);
      const Floats second = load(series + (i + 1) * kLanes);
      store(moments.sum + first, sums + (i + 1) * kLanes);
      moments = {moments.sum + (first + second),
                 moments.squares + hn::MulAdd(first, first, second * second),
                 max_power(moments.greatest, max_power(first, second))};
      store(moments.sum, sums + (i + 2) * kLanes);
    }
    return moments;
  }

  [[nodiscard]] HWY_INLINE Floats baseline_at(const Centre& centre, Floats sum) const {
    const float* const sums = sums_.data();
    return (sum - (load(sums + centre.end) - load(sums + centre.first))) * splat(centre.share);
  }

  // Each stage lists the centres that it leaves open. Branches would mostly be mispredicted.
  HWY_INLINE void search(const float* series, std::size_t first_bin, const GaussianLimits& limits,
                         std::vector<GaussianFit>& fits) {
    const Moments moments = sum_up(series);
    const auto points = static_cast<float>(problem_.points);
    const Mask searched = hn::Not(hn::FirstN(kFloats, first_bin == 0 ? 1 : 0));
    const Mask bright =
        hn::And(searched, moments.greatest > moments.sum * splat(limits.min_power / points));
    // The bound is a small difference of terms near `points`, so their rounding is allowed for.
    const Floats constant = splat(points * (1 + 1e-5F) - limits.min_null / scale_);
    const Floats linear = moments.sum * splat(-2);
    const Floats least = hn::IfThenElse(bright, hn::Neg(moments.squares), hn::Inf(kFloats));
    std::size_t count = 0;
    Open* const open = open_.data();
    for (std::size_t n = 0, end = centres_.size(); n < end; ++n) {
      const Floats baseline = baseline_at(centres_[n], moments.sum);
      const std::uint64_t lanes =
          bits_of(hn::MulAdd(constant, baseline, linear) * baseline >= least);
      open[count] = {static_cast<std::uint16_t>(n), static_cast<std::uint16_t>(lanes)};
      count += lanes != 0 ? 1 : 0;
    }

    for (const High& high : keep_high(series, moments.sum, {open, count}, limits.min_ratio)) {
      for (std::uint64_t bits = high.lanes; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
        GaussianFit fit{.bin = static_cast<std::uint32_t>(first_bin + lane),
                        .centre = high.centre,
                        .ratio = high.ratio[lane]};
        measure_misfit(series + lane, high.baseline[lane], fit);
        if (limits.admit(fit)) fits.push_back(fit);
      }
    }
  }

  HWY_INLINE std::span<const High> keep_high(const float* series, Floats sum,
                                             std::span<const Open> all, float min_ratio) {
    High* const high = high_.data();
    std::size_t kept = 0;
    for (const Open open : all) {
      const Centre& centre = centres_[open.centre];
      const Floats baseline = baseline_at(centre, sum);
      Floats peak = zeros();
      const BinRange near = beam_.around(centre.index, beam_.reach());
      const float* const weights = &weights_[table_start(centre.index)];
      for (std::size_t i = near.first; i < near.end; ++i)
        peak = hn::MulAdd(load(series + i * kLanes) - baseline, splat(weights[i]), peak);
      const Floats ratio = peak / (baseline * splat(static_cast<float>(beam_.area())));
      const std::uint64_t lanes =
          open.lanes & bits_of(hn::And(baseline > zeros(), ratio >= splat(min_ratio)));
      high[kept] = {lanes_of(baseline), lanes_of(ratio), centre.index, lanes};
      kept += lanes != 0 ? 1 : 0;
    }
    return {high, kept};
  }

  void measure_misfit(const float* lane, float baseline, GaussianFit& fit) {
    float* const column = column_.data();
    if (std::exchange(column_of_, fit.bin) != fit.bin) {
      for (std::size_t i = 0; i < problem_.points; ++i) column[i] = lane[i * kLanes];
    }
    const std::size_t start = table_start(fit.centre);
    const Floats spread = splat(2 * std::sqrt(std::max(fit.ratio, 0.0F)));
    Floats chi = zeros();
    Floats null = zeros();
    for (std::size_t i = 0; i < problem_.points; i += kLanes) {
      const Floats excess = hn::MulSub(load(column + i), splat(1 / baseline), splat(1));
      const Floats residual = hn::NegMulAdd(splat(fit.ratio), load(&weights_[start + i]), excess);
      const Floats variance = hn::MulAdd(spread, load(&weight_roots_[start + i]), splat(1));
      const Floats trust = splat(1) / variance;
      chi = hn::MulAdd(residual * residual, trust, chi);
      null = hn::MulAdd(excess * excess, trust, null);
    }
    fit.chi = sum_of(chi) * scale_;
    fit.null = sum_of(null) * scale_;
  }

  GaussianProblem problem_;
  BeamProfile beam_;
  std::size_t rows_per_point_;
  float scale_;
  std::vector<Centre> centres_;
  std::vector<float> weights_;  // for distances 1 - points to points - 1
  std::vector<float> weight_roots_;
  FloatBuffer tile_;             // [Tile][points + 1][kLanes]
  FloatBuffer sums_;             // [points + 1][kLanes], of the points before each
  FloatBuffer column_;           // [points]
  std::uint32_t column_of_ = 0;  // the bin that it holds
  std::vector<Open> open_;
  std::vector<High> high_;
};

void add_variants(planner::Variants<GaussianProblem>& variants) {
  variants.push_back(planner::variant_of<GaussianProblem, HighwayGaussian<4>>("tiles_4", kTarget));
  variants.push_back(planner::variant_of<GaussianProblem, HighwayGaussian<8>>("tiles_8", kTarget));
  variants.push_back(
      planner::variant_of<GaussianProblem, HighwayGaussian<16>>("tiles_16", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_gaussian(planner::Variants<GaussianProblem>& variants) {
  add_for_each_target<GaussianProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
