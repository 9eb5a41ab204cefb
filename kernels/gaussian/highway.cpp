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
// The few centres that remain are fitted one by one, with the points across the lanes. A column's
// rows lie too far apart for hardware to fetch them ahead; with `Prefetch`, software does.
template <bool Prefetch>
class HighwayGaussian : public GaussianProblem::Kernel {
public:
  static std::optional<double> estimate(const GaussianProblem& problem) {
    if (problem.bins % kLanes != 0 || problem.points % kLanes != 0) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwayGaussian(const GaussianProblem& problem)
      : problem_(problem),
        beam_(problem),
        rows_per_point_(problem.rows / problem.points),
        scale_(static_cast<float>(rows_per_point_) / static_cast<float>(problem.points)),
        series_(problem.points * kLanes),
        sums_((problem.points + 1) * kLanes),
        column_(problem.points) {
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
      if (rest > 0) centres_.push_back({t, excluded, 1 / static_cast<float>(rest)});
    }
  }

  void run(std::span<const float> power, BinRange bins, const GaussianLimits& limits,
           std::vector<GaussianFit>& fits) override {
    // The bound is a small difference of terms near `points`, so their rounding is allowed for.
    const auto points = static_cast<float>(problem_.points);
    const Floats constant = splat(points * (1 + 1e-5F) - limits.min_null / scale_);
    for (std::size_t bin = bins.first; bin < bins.end; bin += kLanes) {
      const Moments moments = gather(&power[bin]);
      const Mask searched = hn::Not(hn::FirstN(kFloats, bin == 0 ? 1 : 0));
      const Mask bright =
          hn::And(searched, moments.greatest > moments.sum * splat(limits.min_power / points));
      if (hn::AllFalse(kFloats, bright)) continue;
      const Floats linear = moments.sum * splat(-2);
      for (const Centre& centre : centres_) {
        const Floats inside = sum_before(centre.excluded.end) - sum_before(centre.excluded.first);
        const Floats baseline = (moments.sum - inside) * splat(centre.share);
        const Floats slack =
            hn::MulAdd(hn::MulAdd(constant, baseline, linear), baseline, moments.squares);
        const Mask open = hn::And(bright, slack >= zeros());
        if (!hn::AllFalse(kFloats, open))
          run_checks(bin, centre.index, baseline, open, limits, fits);
      }
    }
  }

private:
  struct Centre {
    std::size_t index;
    BinRange excluded;  // from the baseline
    float share;        // the weight of each remaining point in the baseline
  };
  struct Moments {
    Floats sum;
    Floats squares;
    Floats greatest;
  };

  [[nodiscard]] HWY_INLINE Floats sum_before(std::size_t point) const {
    return load(sums_.data() + point * kLanes);
  }

  // Returns the place in `weights_` where the weights of points 0, 1, ... start for this centre.
  [[nodiscard]] std::size_t table_start(std::size_t centre) const {
    return problem_.points - 1 - centre;
  }

  static HWY_INLINE Floats fetch(const float* columns) {
    if constexpr (Prefetch) prefetch(columns, 32);
    return load(columns);
  }

  HWY_INLINE Moments gather(const float* columns) {
    Moments moments{zeros(), zeros(), zeros()};
    float* const series = series_.data();
    float* const sums = sums_.data();
    const std::size_t bins = problem_.bins;
    const std::size_t rows_per_point = rows_per_point_;
    for (std::size_t i = 0, points = problem_.points; i < points; ++i) {
      const float* const first = columns + i * rows_per_point * bins;
      Floats point = fetch(first);
      for (std::size_t row = 1; row < rows_per_point; ++row) {
        point = point + fetch(first + row * bins);
      }
      moments = {moments.sum + point, hn::MulAdd(point, point, moments.squares),
                 max_power(moments.greatest, point)};
      store(point, series + i * kLanes);
      store(moments.sum, sums + (i + 1) * kLanes);
    }
    return moments;
  }

  HWY_NOINLINE void run_checks(std::size_t first_bin, std::size_t centre, Floats baseline,
                               Mask open, const GaussianLimits& limits,
                               std::vector<GaussianFit>& fits) {
    Floats peak = zeros();
    const BinRange near = beam_.around(centre, beam_.reach());
    for (std::size_t i = near.first; i < near.end; ++i) {
      const Floats excess = load(series_.data() + i * kLanes) - baseline;
      peak = hn::MulAdd(excess, splat(weights_[table_start(centre) + i]), peak);
    }
    const Floats ratio = peak / (baseline * splat(static_cast<float>(beam_.area())));
    const Mask high = hn::And(baseline > zeros(), ratio >= splat(limits.min_ratio));
    for (std::uint64_t bits = bits_of(hn::And(open, high)); bits != 0; bits &= bits - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
      GaussianFit fit{.bin = static_cast<std::uint32_t>(first_bin + lane),
                      .centre = static_cast<std::uint32_t>(centre),
                      .ratio = lanes_of(ratio)[lane]};
      measure_misfit(lane, lanes_of(baseline)[lane], fit);
      if (limits.admit(fit)) fits.push_back(fit);
    }
  }

  void measure_misfit(std::size_t lane, float baseline, GaussianFit& fit) {
    float* const column = column_.data();
    for (std::size_t i = 0; i < problem_.points; ++i) column[i] = series_.data()[i * kLanes + lane];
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
  FloatBuffer series_;  // [points][kLanes]
  FloatBuffer sums_;    // [points + 1][kLanes], of the points before each
  FloatBuffer column_;  // [points]
};

void add_variants(planner::Variants<GaussianProblem>& variants) {
  variants.push_back(
      planner::variant_of<GaussianProblem, HighwayGaussian<false>>("columns", kTarget));
  variants.push_back(
      planner::variant_of<GaussianProblem, HighwayGaussian<true>>("prefetch", kTarget));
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
