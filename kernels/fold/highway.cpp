#include <numeric>

#include "kernels/common/simd_targets.h"
#include "kernels/fold/fold.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fold/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

template <class T>
class Sums {
public:
  static void run(bool running, ByteView value_bytes, std::span<std::byte> sum_bytes) {
    const std::span<const T> values = array_of<const T>(value_bytes);
    T* const sums = array_of<T>(sum_bytes).data();
    LongSum<T> sum = kNothing;
    for (std::size_t first = 0; first < values.size(); first += kRun) {
      const auto part = values.subspan(first, std::min(kRun, values.size() - first));
      sum += running ? scan(part, static_cast<T>(sum), sums + first) : total(part);
    }
    if (!running) sums[0] = static_cast<T>(sum);
  }

private:
  using Vector = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr std::size_t kWidth = hn::MaxLanes(kTag);
  // Each run is summed from zero, so that rounding errors do not pile up.
  static constexpr std::size_t kRun = kSumRun / 2 * kWidth;
  // Adding it changes nothing, not even the sign of a zero.
  static constexpr auto kNothing = static_cast<T>(-0.0);

  // Lane l of the result is lane l * Stride - Shift of `values`, or lane 0 if that is negative.
  template <int Stride, int Shift>
  static HWY_INLINE Vector rearranged(Vector values) {
    static constexpr auto kSources = [] {
      std::array<hwy::MakeSigned<T>, kWidth> sources{};
      for (int lane = 0; auto& source : sources) source = std::max(lane++ * Stride - Shift, 0);
      return sources;
    }();
    return hn::TableLookupLanes(values, hn::SetTableIndices(kTag, kSources.data()));
  }

  template <int Shift = 1>
  static HWY_INLINE Vector scan_lanes(Vector sums) {
    if constexpr (std::cmp_less(Shift, kWidth)) {
      const Vector longer = sums + rearranged<1, Shift>(sums);
      return scan_lanes<2 * Shift>(hn::IfThenElse(hn::FirstN(kTag, Shift), sums, longer));
    }
    return sums;
  }

  // Returns the sum of `values`, without `before`. Only one addition in each iteration has to wait
  // for the previous one.
  static T scan(std::span<const T> values, T before, T* sums) {
    Vector carry = hn::Set(kTag, kNothing);
    std::size_t i = 0;
    for (; i + kWidth <= values.size(); i += kWidth) {
      prefetch(reinterpret_cast<const float*>(&values[i]), 1024);
      const Vector own = scan_lanes(hn::LoadU(kTag, &values[i]));
      hn::StoreU(hn::Set(kTag, before) + (carry + own), kTag, sums + i);
      carry += rearranged<0, 1 - static_cast<int>(kWidth)>(own);
    }
    T sum = hn::GetLane(carry);
    for (; i < values.size(); ++i) sums[i] = before + (sum += values[i]);
    return sum;
  }

  // For AVX-512, SumOfLanes adds unsigned lanes as signed numbers, whose overflow is undefined.
  static HWY_INLINE T sum_of_lanes(Vector values) {
    if constexpr (std::is_integral_v<T>) {
      std::array<T, kWidth> lanes{};
      hn::StoreU(values, kTag, lanes.data());
      return std::reduce(lanes.begin(), lanes.end());
    } else {
      return hn::GetLane(hn::SumOfLanes(kTag, values));
    }
  }

  static T total(std::span<const T> values) {
    std::array<Vector, 4> chains;
    chains.fill(hn::Set(kTag, kNothing));
    std::size_t i = 0;
    while (i + chains.size() * kWidth <= values.size()) {
      for (Vector& chain : chains) chain += hn::LoadU(kTag, &values[std::exchange(i, i + kWidth)]);
    }
    T sum = sum_of_lanes((chains[0] + chains[1]) + (chains[2] + chains[3]));
    for (; i < values.size(); ++i) sum += values[i];
    return sum;
  }
};

class HighwayFold : public FoldProblem::Kernel {
public:
  static std::optional<double> estimate(const FoldProblem& /*problem*/) { return kVectorCost; }

  explicit HighwayFold(const FoldProblem& problem) : problem_(problem) {}

  void run(ByteView values, std::span<std::byte> sums) override {
    const Element element = problem_.element;
    if (element == Element::kUint) Sums<std::uint32_t>::run(problem_.scan, values, sums);
    if (element == Element::kUlong) Sums<std::uint64_t>::run(problem_.scan, values, sums);
    if (element == Element::kFloat) Sums<float>::run(problem_.scan, values, sums);
    if (element == Element::kDouble) Sums<double>::run(problem_.scan, values, sums);
  }

private:
  FoldProblem problem_;
};

#if HWY_TARGET != HWY_SCALAR
// A scan in which each lane adds the sum of a window, one vector wide, to its own previous sum.
// Loads at every offset replace nearly all shuffles. With floats, neighbouring lanes would
// accumulate different errors, so this is only for integers.
class WindowScan : public FoldProblem::Kernel {
public:
  static std::optional<double> estimate(const FoldProblem& problem) {
    const bool whole = problem.element == Element::kUint || problem.element == Element::kUlong;
    return problem.scan && whole ? std::optional(kVectorCost / 2) : std::nullopt;
  }

  explicit WindowScan(const FoldProblem& problem) : element_(problem.element) {}

  void run(ByteView values, std::span<std::byte> sums) override {
    if (element_ == Element::kUint) scan<std::uint32_t>(values, sums);
    if (element_ == Element::kUlong) scan<std::uint64_t>(values, sums);
  }

private:
  template <class T>
  static void scan(ByteView value_bytes, std::span<std::byte> sum_bytes) {
    // A wider vector would need twice the loads, and each would straddle two cache lines.
    static constexpr hn::CappedTag<T, 32 / sizeof(T)> kTag;
    static constexpr std::size_t kWidth = hn::MaxLanes(kTag);
    const auto half_windows = [](const T* ends) HWY_ATTR {
      auto sum = hn::LoadU(kTag, ends);
      for (std::size_t back = 1; back < kWidth / 2; ++back) sum += hn::LoadU(kTag, ends - back);
      return sum;
    };
    const std::span<const T> values = array_of<const T>(value_bytes);
    T* const sums = array_of<T>(sum_bytes).data();

    std::array<T, 2 * kWidth> padded{};
    std::copy_n(values.begin(), std::min(values.size(), kWidth), &padded[kWidth]);
    auto halves = half_windows(&padded[kWidth]);
    auto earlier = hn::Zero(kTag);
    auto totals = hn::Zero(kTag);
    std::size_t i = 0;
    for (; i + 2 * kWidth <= values.size(); i += kWidth) {
      prefetch(reinterpret_cast<const float*>(&values[i]), 1024);
      totals += halves + hn::ConcatLowerUpper(kTag, halves, earlier);
      earlier = halves;
      halves = half_windows(&values[i + kWidth]);  // before the store can overwrite them
      hn::StoreU(totals, kTag, sums + i);
    }
    for (T sum = i > 0 ? sums[i - 1] : 0; i < values.size(); ++i) sums[i] = sum += values[i];
  }

  Element element_;
};
#endif

void add_variants(planner::Variants<FoldProblem>& variants) {
  variants.push_back(planner::variant_of<FoldProblem, HighwayFold>("lanes", kTarget));
#if HWY_TARGET != HWY_SCALAR
  variants.push_back(planner::variant_of<FoldProblem, WindowScan>("windows", kTarget));
#endif
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_fold(planner::Variants<FoldProblem>& variants) {
  add_for_each_target<FoldProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
