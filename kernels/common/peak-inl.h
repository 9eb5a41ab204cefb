#if defined(EBBWORK_KERNELS_PEAK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_PEAK_INL_H
#undef EBBWORK_KERNELS_PEAK_INL_H
#else
#define EBBWORK_KERNELS_PEAK_INL_H
#endif

#include <algorithm>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// Returns the greatest of `count` powers, leaving out the first, divided by the sum of them all. It
// returns 0 if that sum is 0.
// powers(i) gives the vector that starts at power i, and `count` is a multiple of Chains * kLanes.
// Several chains of sums hide the latency of an addition.
template <std::size_t Chains = 1, class Powers>
HWY_INLINE float peak_share(const Powers& powers, std::size_t count) {
  constexpr std::size_t kStride = Chains * kLanes;
  Floats total = powers(0);
  Floats top = hn::IfThenZeroElse(hn::FirstN(kFloats, 1), total);
  for (std::size_t c = 1; c < Chains; ++c) {
    total = total + powers(c * kLanes);
    top = max_power(top, powers(c * kLanes));
  }
  for (std::size_t i = kStride; i < count;) {
    std::array<Floats, Chains> runs{};
    runs.fill(zeros());
    for (const std::size_t end = std::min(i + kSumRun * kStride, count); i < end; i += kStride) {
      HWY_UNROLL(4)
      for (std::size_t c = 0; c < Chains; ++c) {
        const Floats power = powers(i + c * kLanes);
        runs[c] = runs[c] + power;
        top = max_power(top, power);
      }
    }
    for (const Floats run : runs) total = total + run;
  }
  const float sum = sum_of(total);
  return sum > 0 ? max_of(top) / sum : 0;
}

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
