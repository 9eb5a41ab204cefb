#if defined(EBBWORK_KERNELS_PEAK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_PEAK_INL_H
#undef EBBWORK_KERNELS_PEAK_INL_H
#else
#define EBBWORK_KERNELS_PEAK_INL_H
#endif

#include <algorithm>

#include "ebbwork/kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// The greatest of `count` powers, leaving out the first, over the sum of all; 0 if that is 0.
// powers(i) gives the vector that starts at power i, and `count` is a multiple of kLanes.
template <class Powers>
HWY_INLINE float peak_share(const Powers& powers, std::size_t count) {
  Floats total = powers(0);
  Floats top = hn::IfThenZeroElse(hn::FirstN(kFloats, 1), total);
  for (std::size_t i = kLanes; i < count;) {
    Floats run = zeros();
    for (const std::size_t end = std::min(i + kSumRun * kLanes, count); i < end; i += kLanes) {
      const Floats power = powers(i);
      run = run + power;
      top = max_power(top, power);
    }
    total = total + run;
  }
  const float sum = sum_of(total);
  return sum > 0 ? max_of(top) / sum : 0;
}

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
