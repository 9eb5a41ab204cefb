#include "ebbwork/kernels/common/simd_targets.h"
#include "ebbwork/kernels/fold/fold.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ebbwork/kernels/fold/highway.cpp"
#include <hwy/foreach_target.h>

#include "ebbwork/kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

template <class T>
class Sums {
public:
  static void run(bool running, ByteView values, std::span<std::byte> sums) {
    if (running) {
      scan(array_of<const T>(values), array_of<T>(sums).data());
    } else {
      array_of<T>(sums)[0] = total(array_of<const T>(values));
    }
  }

private:
  using Vector = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr std::size_t kWidth = hn::MaxLanes(kTag);
  // Adding it changes nothing, not even the sign of a zero.
  static constexpr auto kNothing = static_cast<T>(-0.0);

  // Lane l takes lane l * Stride - Shift, or the first.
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

  // Only one addition depends on the vector before.
  static void scan(std::span<const T> values, T* sums) {
    Vector carry = hn::Set(kTag, kNothing);
    std::size_t i = 0;
    for (; i + kWidth <= values.size(); i += kWidth) {
      prefetch(reinterpret_cast<const float*>(&values[i]), 1024);
      const Vector own = scan_lanes(hn::LoadU(kTag, &values[i]));
      hn::StoreU(carry + own, kTag, sums + i);
      carry += rearranged<0, 1 - static_cast<int>(kWidth)>(own);
    }
    for (T sum = hn::GetLane(carry); i < values.size(); ++i) sums[i] = sum += values[i];
  }

  static T total(std::span<const T> values) {
    std::array<Vector, 4> chains;
    chains.fill(hn::Set(kTag, kNothing));
    std::size_t i = 0;
    while (i + chains.size() * kWidth <= values.size()) {
      for (Vector& chain : chains) chain += hn::LoadU(kTag, &values[std::exchange(i, i + kWidth)]);
    }
    T sum = hn::GetLane(hn::SumOfLanes(kTag, (chains[0] + chains[1]) + (chains[2] + chains[3])));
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

void add_variants(planner::Variants<FoldProblem>& variants) {
  variants.push_back(planner::variant_of<FoldProblem, HighwayFold>("lanes", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

void add_highway_fold(planner::Variants<FoldProblem>& variants) {
  add_for_each_target<FoldProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
