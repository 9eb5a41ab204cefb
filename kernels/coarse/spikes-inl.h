#if defined(EBBWORK_KERNELS_COARSE_SPIKES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#undef EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#else
#define EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#endif

#include "kernels/coarse/interpolation.h"
#include "kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// A block's transform at whole bins, and at half a bin above each.
using HalfBinSpectrum = std::array<StridedVectors, 2>;

// Bounds spikes as SpikeInterpolation describes.
class SpikeBound {
public:
  SpikeBound(std::size_t length, double reach) : length_(length), interpolation_(reach) {}

  // A half bin with no more power than this is not near a peak above `floor`.
  [[nodiscard]] float least_power(float floor) const { return floor * interpolation_.at_half_bin; }

  // Bounds the power within half a bin of that half bin.
  [[nodiscard]] HWY_NOINLINE float around(const HalfBinSpectrum& spectrum,
                                          std::size_t half_bin) const {
    std::array<Complexes, kPoints / kLanes> sums{};
    sums.fill({zeros(), zeros()});
    for (std::size_t tap = 0; tap < kTaps; ++tap) {
      const std::size_t at = (half_bin + tap - kTaps / 2) & (2 * length_ - 1);
      const Floats re = splat(spectrum[at % 2].re[at / 2]);
      const Floats im = splat(spectrum[at % 2].im[at / 2]);
      const float* weights = interpolation_.weights.data() + tap * 2 * kPoints;
      for (Complexes& sum : sums) {
        const Complexes weight{load(weights), load(weights + kPoints)};
        sum = {hn::NegMulAdd(im, weight.im, hn::MulAdd(re, weight.re, sum.re)),
               hn::MulAdd(im, weight.re, hn::MulAdd(re, weight.im, sum.im))};
        weights += kLanes;
      }
    }
    Floats top = zeros();
    for (const Complexes sum : sums) top = max_power(top, power_of(sum));
    return max_of(top) / interpolation_.at_point;
  }

private:
  static constexpr std::size_t kTaps = SpikeInterpolation::kTaps;
  static constexpr std::size_t kPoints = SpikeInterpolation::kPoints;

  std::size_t length_;
  SpikeInterpolation interpolation_;
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
