#include "ebbwork/base/give_way.h"
#include "ebbwork/kernels/common/simd_targets.h"
#include "ebbwork/kernels/pulse/pulse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ebbwork/kernels/pulse/highway.cpp"
#include <hwy/foreach_target.h>

#include "ebbwork/kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Folds a window that has been scaled to a mean of 1. A point is Pitch floats: either one, with
// time running across the lanes, or a whole vector, with one bin in each lane.
template <std::size_t Pitch>
class Folder {
public:
  // The last vector of a stretch may reach past its end.
  explicit Folder(std::size_t window)
      : length_(window),
        levels_(fold_levels(window)),
        window_(window * Pitch + kLanes),
        sums_(window * Pitch / 2 + kLanes) {}

  [[nodiscard]] float* window() const { return window_.data(); }

  // Each lane's best score, and at least 0.
  [[nodiscard]] Floats best_scores(const float* thresholds) const {
    Floats best = fold_periods<3>(thresholds, zeros());
    best = fold_periods<4>(thresholds, best);
    return fold_periods<5>(thresholds, best);
  }

private:
  template <std::size_t Stretches>
  HWY_INLINE Floats fold_periods(const float*& thresholds, Floats best) const {
    float* const sums = sums_.data();
    const std::size_t levels = levels_;
    const auto range = numerators(length_, Stretches);
    for (std::size_t numerator = range.highest; numerator > range.floor; --numerator) {
      // One bin's long windows can take over 0.1 s.
      if (numerator % 1024 == 0) give_way();
      const Period period{Stretches, numerator};
      std::array<const float*, Stretches> stretches{};
      for (std::size_t h = 0; h < Stretches; ++h)
        stretches[h] = window() + period.offset(h) * Pitch;

      auto terms = static_cast<float>(Stretches);
      best = hn::Max(best, score(halve(stretches, period.length(), sums), terms, *thresholds++));
      for (std::size_t level = 1; level < levels; ++level) {
        terms *= 2;
        const Floats top = halve<1>({sums}, period.length() >> level, sums);
        best = hn::Max(best, score(top, terms, *thresholds++));
      }
    }
    return best;
  }

  static HWY_INLINE Floats score(Floats top, float terms, float threshold) {
    return (top - splat(terms)) * splat(1 / (threshold - terms));
  }

  template <std::size_t Stretches>
  static HWY_INLINE Floats add(const std::array<const float*, Stretches>& stretches,
                               std::size_t at) {
    Floats sum = load(stretches[0] + at);
    for (std::size_t h = 1; h < Stretches; ++h) sum = sum + load(stretches[h] + at);
    return sum;
  }

  // Returns the greatest of the sums of `stretches`, and writes the next level to `next`. Going
  // through both halves together means that this level's sums never leave the registers.
  template <std::size_t Stretches>
  static HWY_INLINE Floats halve(std::array<const float*, Stretches> stretches, std::size_t length,
                                 float* next) {
    const std::size_t short_half = length / 2 * Pitch;
    const std::size_t long_half = length * Pitch - short_half;
    Floats top = zeros();
    std::size_t i = 0;
    for (; i + kLanes <= short_half; i += kLanes) {
      const Floats first = add(stretches, i);
      const Floats second = add(stretches, long_half + i);
      top = max_power(top, hn::Max(first, second));
      store(first + second, next + i);
    }
    if constexpr (Pitch == kLanes) {
      return i < long_half ? max_power(top, add(stretches, i)) : top;
    } else {
      const Floats first =
          hn::IfThenElseZero(hn::FirstN(kFloats, long_half - i), add(stretches, i));
      const Floats second =
          hn::IfThenElseZero(hn::FirstN(kFloats, short_half - i), add(stretches, long_half + i));
      store(first + second, next + i);
      return max_power(top, hn::Max(first, second));
    }
  }

  std::size_t length_;
  std::size_t levels_;
  FloatBuffer window_;
  FloatBuffer sums_;
};

// For all but the longest windows: folds have no ragged ends and every load is aligned, but the
// data is kLanes times as large.
class PulseAcrossBins : public PulseProblem::Kernel {
public:
  static std::optional<double> estimate(const PulseProblem& problem) {
    // Beyond this, the vectors of a window overflow the second-level cache.
    constexpr std::size_t kLongestWindow = 8192;
    if (problem.grid.bins % kLanes != 0 || problem.grid.window > kLongestWindow) {
      return std::nullopt;
    }
    return kVectorCost * kLanes / static_cast<double>(std::min(problem.bins_per_run, kLanes));
  }

  explicit PulseAcrossBins(const PulseProblem& problem)
      : grid_(problem.grid), folder_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           std::span<float> scores) override {
    const std::size_t windows = grid_.windows();
    for (std::size_t group = bins.first / kLanes * kLanes; group < bins.end; group += kLanes) {
      for (std::size_t index = 0; index < windows; ++index) {
        gather(&power[grid_.start_of(index) * grid_.bins + group]);
        const auto best = lanes_of(folder_.best_scores(thresholds.data()));
        for (std::size_t bin = group; bin < group + kLanes; ++bin) {
          if (bins.contains(bin)) scores[(bin - bins.first) * windows + index] = best[bin - group];
        }
      }
    }
  }

private:
  void gather(const float* columns) {
    float* const window = folder_.window();
    const WindowGrid grid = grid_;
    Floats total = zeros();
    for (std::size_t row = 0; row < grid.window;) {
      Floats run = zeros();
      for (const std::size_t end = std::min(row + kSumRun, grid.window); row < end; ++row) {
        const Floats point = load(columns + row * grid.bins);
        run = run + point;
        store(point, window + row * kLanes);
      }
      total = total + run;
    }
    const Floats scale =
        hn::IfThenElseZero(total > zeros(), splat(static_cast<float>(grid.window)) / total);
    for (std::size_t i = 0; i < grid.window * kLanes; i += kLanes) {
      store(load(window + i) * scale, window + i);
    }
  }

  WindowGrid grid_;
  Folder<kLanes> folder_;
};

// For long windows, where the ragged ends of the folds count for little.
class PulseAlongTime : public PulseProblem::Kernel {
public:
  static std::optional<double> estimate(const PulseProblem& problem) {
    return kVectorCost * (1.4 + 32.0 * kLanes / static_cast<double>(problem.grid.window));
  }

  explicit PulseAlongTime(const PulseProblem& problem)
      : grid_(problem.grid), folder_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           std::span<float> scores) override {
    const std::span<float> window(folder_.window(), grid_.window);
    auto score = scores.begin();
    for (std::size_t bin = bins.first; bin < bins.end; ++bin) {
      for (std::size_t index = 0; index < grid_.windows(); ++index) {
        grid_.gather(power, bin, index, window);
        const float mean = mean_of(window);
        const float scale = mean > 0 ? 1 / mean : 0;
        for (float& point : window) point *= scale;
        *score++ = max_of(folder_.best_scores(thresholds.data()));
      }
    }
  }

private:
  WindowGrid grid_;
  Folder<1> folder_;
};

void add_variants(planner::Variants<PulseProblem>& variants) {
  variants.push_back(planner::variant_of<PulseProblem, PulseAcrossBins>("across_bins", kTarget));
  variants.push_back(planner::variant_of<PulseProblem, PulseAlongTime>("along_time", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

void add_highway_pulse(planner::Variants<PulseProblem>& variants) {
  add_for_each_target<PulseProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
