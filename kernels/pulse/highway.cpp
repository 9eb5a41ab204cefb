#include <limits>

#include "kernels/common/simd_targets.h"
#include "kernels/pulse/pulse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pulse/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/pulse/folder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Arithmetic for a window that has been scaled to a mean of 1. judge() returns the fold's score.
struct FloatArithmetic {
  using Point = float;

  static HWY_INLINE Floats add(Floats a, Floats b) { return a + b; }
  static HWY_INLINE Floats join(Floats a, Floats b) { return a + b; }
  static HWY_INLINE Floats greater(Floats a, Floats b) { return max_power(a, b); }
  static HWY_INLINE Floats judge(Floats top, std::size_t terms, float threshold) {
    const auto count = static_cast<float>(terms);
    return (top - splat(count)) * splat(1 / (threshold - count));
  }
};

// Scores one window at a time, with time running across the lanes.
class FloatPulse : public PulseProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const PulseProblem& problem) {
    return kVectorCost * (1.4 + 32.0 * kLanes / static_cast<double>(problem.grid.window));
  }

  explicit FloatPulse(const PulseProblem& problem) : grid_(problem.grid), folder_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           float /*floor*/, std::span<float> scores) override {
    auto next = scores.begin();
    for (std::size_t bin = bins.first; bin < bins.end; ++bin) {
      for (std::size_t index = 0; index < grid_.windows(); ++index) {
        *next++ = score(power, bin, index, thresholds);
      }
    }
  }

  HWY_NOINLINE float score(std::span<const float> power, std::size_t bin, std::size_t index,
                           std::span<const float> thresholds) {
    yield();
    const std::span<float> window(folder_.window(), grid_.window);
    grid_.gather(power, bin, index, window);
    const float mean = mean_of(window);
    const float scale = mean > 0 ? 1 / mean : 0;
    for (float& point : window) point *= scale;
    return max_of(folder_.fold(thresholds.data()));
  }

private:
  WindowGrid grid_;
  Folder<FloatArithmetic, 1> folder_;
};

#if HWY_TARGET != HWY_SCALAR

// Arithmetic in small integers. Each level keeps the mean of its two parts rather than their sum,
// so that every level fits the range of level 0.
template <class Whole>
struct WholeArithmetic {
  using Point = Whole;
  using Points = hn::Vec<hn::ScalableTag<Whole>>;

  static HWY_INLINE Points add(Points a, Points b) { return hn::SaturatedAdd(a, b); }
  static HWY_INLINE Points join(Points a, Points b) { return hn::AverageRound(a, b); }
  static HWY_INLINE Points greater(Points a, Points b) { return hn::Max(a, b); }
  static HWY_INLINE Points judge(Points top, std::size_t /*terms*/, Whole gate) {
    return hn::SaturatedSub(top, hn::Set(hn::ScalableTag<Whole>(), gate));
  }
};

// Folds in 8-bit or 16-bit integers, of which a vector holds four or two times as many as floats.
// Only windows that exceed an integer threshold, called a gate, are then scored in floats.
//
// No pulse is lost, because points and means are rounded up and gates are rounded down. Every
// number is therefore at least the true one, unless a sum of level 0 has saturated. Such a sum
// passes its gate anyway, since every gate is below the saturated value.
template <class Whole, std::size_t Pitch>
class SievedPulse : public PulseProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const PulseProblem& problem) {
    const std::size_t window = problem.grid.window;
    const std::size_t bytes = window * Pitch * sizeof(Whole);
    // In long windows, rounding to bytes adds up to so much that mere noise passes the gates.
    if (problem.grid.bins % Pitch != 0 || (sizeof(Whole) == 1 && window > 1024))
      return std::nullopt;
    if (Pitch > 1 && bytes > (std::size_t{1} << 18)) return std::nullopt;
    const double filled = static_cast<double>(std::min(problem.bins_per_run, Pitch)) / Pitch;
    const double ends =
        Pitch == kWidth ? 0 : 0.4 + 32.0 * kWidth / static_cast<double>(Pitch * window);
    const double misses = bytes > (std::size_t{1} << 15) ? 1.5 : 1;
    const double passes = sizeof(Whole) == 1 && window > 512 ? 3 : 1;
    return kVectorCost * kLanes / kWidth * (1 + ends) * misses * passes / filled;
  }

  explicit SievedPulse(const PulseProblem& problem)
      : grid_(problem.grid), folder_(grid_.window), exact_(problem), points_(padded_size()) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           float floor, std::span<float> scores) override {
    const float mean_point = set_gates(thresholds, floor);
    const std::size_t windows = grid_.windows();
    std::ranges::fill(scores, 0.0F);
    for (std::size_t group = bins.first / Pitch * Pitch; group < bins.end; group += Pitch) {
      for (std::size_t index = 0; index < windows; ++index) {
        if (index % 16 == 15) yield();
        gather(&power[grid_.start_of(index) * grid_.bins + group], mean_point);
        for (std::uint64_t bits = sieve(); bits != 0; bits &= bits - 1) {
          const std::size_t bin = group + std::countr_zero(bits);
          if (!bins.contains(bin)) continue;
          scores[(bin - bins.first) * windows + index] =
              exact_.score(power, bin, index, thresholds);
        }
      }
    }
  }

private:
  using Folds = Folder<WholeArithmetic<Whole>, Pitch>;
  static constexpr std::size_t kWidth = Folds::kWidth;
  static constexpr float kSaturated = std::numeric_limits<Whole>::max();
  // The number of float vectors after which the pattern of bins repeats.
  static constexpr std::size_t kCycle = std::max<std::size_t>(Pitch / kLanes, 1);

  [[nodiscard]] std::size_t padded_size() const {
    return (grid_.window * Pitch + kLanes - 1) / kLanes * kLanes;
  }

  // A fold's gate is the value that it must exceed to score over the floor. Returns the number to
  // which a window's mean is to be scaled, which is as large as the gates of level 0 allow.
  float set_gates(std::span<const float> thresholds, float floor) {
    const std::size_t levels = fold_levels(grid_.window);
    const auto for_each_gate = [&](std::size_t levels_wanted, const auto& visit) {
      std::size_t first = 0;
      for (const std::size_t stretches : {3, 4, 5}) {
        const Numerators range = numerators(grid_.window, stretches);
        const std::size_t end = first + (range.highest - range.floor) * levels;
        for (std::size_t level = 0; level < levels_wanted; ++level) {
          const float base = static_cast<float>(stretches) * (1 - floor);
          const float slope = floor / static_cast<float>(std::size_t{1} << level);
          for (std::size_t i = first + level; i < end; i += levels) {
            visit(i, base + slope * thresholds[i]);
          }
        }
        first = end;
      }
    };
    float highest = 1;
    for_each_gate(1, [&](std::size_t /*fold*/, float gate) { highest = std::max(highest, gate); });
    const float mean_point = (kSaturated - 1) / highest;
    gates_.resize(thresholds.size());
    for_each_gate(levels, [&](std::size_t fold, float gate) {
      gates_[fold] = static_cast<Whole>(std::clamp(gate * mean_point, 0.0F, kSaturated - 1));
    });
    return mean_point;
  }

  // Returns each lane's sum over `count` vectors of `points`, which lie `stride` floats apart.
  static HWY_INLINE Floats column_sums(const float* points, std::size_t count, std::size_t stride) {
    Floats total = zeros();
    for (std::size_t i = 0; i < count;) {
      Floats run = zeros();
      for (const std::size_t end = std::min(i + kSumRun, count); i < end; ++i) {
        run = run + load(points + i * stride);
      }
      total = total + run;
    }
    if constexpr (Pitch >= kLanes) return total;
    const std::array<float, kLanes> parts = lanes_of(total);
    std::array<float, kLanes> sums{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (std::size_t i = lane % Pitch; i < kLanes; i += Pitch) sums[lane] += parts[i];
    }
    return load(sums.data());
  }

  void gather(const float* columns, float mean_point) {
    float* const points = points_.data();
    Whole* const window = folder_.window();
    const WindowGrid grid = grid_;
    for (std::size_t row = 0; row < grid.window; ++row) {
      hwy::CopyBytes<Pitch * sizeof(float)>(columns + row * grid.bins, points + row * Pitch);
    }
    // Covers the rounding of the sums, and of the gates.
    constexpr float kAllowance = 1 + 2e-5F;
    const Floats wanted = splat(mean_point * static_cast<float>(grid.window) * kAllowance);
    constexpr std::size_t kStride = kCycle * kLanes;
    const std::size_t size = padded_size();
    const hn::Rebind<Whole, hn::ScalableTag<float>> narrow;
    for (std::size_t first = 0; first < kStride; first += kLanes) {
      const Floats total = column_sums(points + first, size / kStride, kStride);
      const Floats scale = hn::IfThenElseZero(total > zeros(), wanted / total);
      for (std::size_t i = first; i < size; i += kStride) {
        const Floats raised = hn::MulAdd(load(points + i), scale, splat(1));
        const Ints whole = hn::ConvertTo(kInts, hn::Min(raised, splat(kSaturated)));
        hn::StoreU(hn::DemoteTo(narrow, whole), narrow, window + i);
      }
    }
  }

  // Bit b is set if the group's bin b has passed a gate.
  [[nodiscard]] std::uint64_t sieve() const {
    const auto excess = folder_.fold(gates_.data());
    std::uint64_t lanes = 0;
    hn::StoreMaskBits(Folds::kPoints, excess != hn::Zero(Folds::kPoints),
                      reinterpret_cast<std::uint8_t*>(&lanes));
    std::uint64_t bits = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      bits |= std::uint64_t{1} << (std::countr_zero(lanes) % Pitch);
    }
    return bits;
  }

  WindowGrid grid_;
  Folds folder_;
  FloatPulse exact_;
  FloatBuffer points_;  // [window][Pitch]
  std::vector<Whole> gates_;
};

#endif

void add_variants(planner::Variants<PulseProblem>& variants) {
  const auto add = [&variants]<class Kernel>(const char* name, std::type_identity<Kernel>) {
    variants.push_back(planner::variant_of<PulseProblem, Kernel>(name, kTarget));
  };
  add("floats", std::type_identity<FloatPulse>());
#if HWY_TARGET != HWY_SCALAR
  add("words_along_time", std::type_identity<SievedPulse<std::uint16_t, 1>>());
  add("words_four_bins", std::type_identity<SievedPulse<std::uint16_t, 4>>());
  add("words_across_bins", std::type_identity<SievedPulse<std::uint16_t, 2 * kLanes>>());
  add("bytes_across_bins", std::type_identity<SievedPulse<std::uint8_t, 4 * kLanes>>());
#endif
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_pulse(planner::Variants<PulseProblem>& variants) {
  add_for_each_target<PulseProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
