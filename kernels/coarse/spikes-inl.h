#if defined(EBBWORK_KERNELS_COARSE_SPIKES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#undef EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#else
#define EBBWORK_KERNELS_COARSE_SPIKES_INL_H
#endif

#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// A block's transform at whole bins, and at half a bin above each.
using HalfBinSpectrum = std::array<StridedVectors, 2>;

// Finds the greatest power at any frequency, and at any drift within `reach` bins of a spectrum's.
//
// With t running from -1/2 to 1/2 over the block, the transform at frequency f and drift c is the
// sum of y(t) exp(2 pi i (f t + c t^2 / 2)). Its amplitude is band-limited in f and in c. So by
// Bernstein's inequality, at a distance from its peak it keeps cos(pi df) of it, or cos(pi dc / 8).
// Only the few half bins that keep so much of the floor are interpolated on a finer grid.
class SpikeBound {
public:
  SpikeBound(std::size_t length, double reach)
      : length_(length),
        coarse_loss_(loss(0.25, reach)),
        fine_loss_(loss(0.5 / kFrequencies, reach / kDrifts) * kInterpolationLoss),
        weights_(kTaps * 2 * kPoints) {
    for (std::size_t point = 0; point < kPoints; ++point) {
      const auto centred = [](std::size_t i, std::size_t count) {
        return (static_cast<double>(i) + 0.5) / static_cast<double>(count) - 0.5;
      };
      set_weights(point, centred(point % kFrequencies, kFrequencies),
                  2 * reach * centred(point / kFrequencies, kDrifts));
    }
  }

  // A half bin with no more power than this is not near a peak above `floor`.
  [[nodiscard]] float least_power(float floor) const { return floor * coarse_loss_; }

  // Bounds the power within half a bin of that half bin.
  [[nodiscard]] HWY_NOINLINE float around(const HalfBinSpectrum& spectrum,
                                          std::size_t half_bin) const {
    std::array<Complexes, kPoints / kLanes> sums{};
    sums.fill({zeros(), zeros()});
    for (std::size_t tap = 0; tap < kTaps; ++tap) {
      const std::size_t at = (half_bin + tap - kTaps / 2) & (2 * length_ - 1);
      const Floats re = splat(spectrum[at % 2].re[at / 2]);
      const Floats im = splat(spectrum[at % 2].im[at / 2]);
      const float* weights = weights_.data() + tap * 2 * kPoints;
      for (Complexes& sum : sums) {
        const Complexes weight{load(weights), load(weights + kPoints)};
        sum = {hn::NegMulAdd(im, weight.im, hn::MulAdd(re, weight.re, sum.re)),
               hn::MulAdd(im, weight.re, hn::MulAdd(re, weight.im, sum.im))};
        weights += kLanes;
      }
    }
    Floats top = zeros();
    for (const Complexes sum : sums) top = max_power(top, power_of(sum));
    return max_of(top) / fine_loss_;
  }

private:
  static constexpr std::size_t kTaps = 17;
  static constexpr std::size_t kFrequencies = 8;
  static constexpr std::size_t kDrifts = 4;
  static constexpr std::size_t kPoints = kFrequencies * kDrifts;
  // The weights that are left out add up to under 1%.
  static constexpr float kInterpolationLoss = 0.98F;

  // The share of a peak's power that is sure to be left at that distance, in bins.
  static float loss(double frequency, double drift) {
    const double amplitude =
        std::cos(std::numbers::pi * frequency) * std::cos(std::numbers::pi * drift / 8);
    return static_cast<float>(amplitude * amplitude);
  }

  // Half bins are the transform of the block padded to twice its length. The weights are the
  // Fourier series of the phasor, which is tapered over the padding so that the series ends soon.
  void set_weights(std::size_t point, double frequency, double drift) {
    constexpr int kSteps = 64;
    for (std::size_t tap = 0; tap < kTaps; ++tap) {
      const double offset = (static_cast<double>(tap) - (kTaps - 1) / 2.0) / 2;
      double re = 0;
      double im = 0;
      for (int step = 0; step < kSteps; ++step) {
        const double t = 2.0 * step / kSteps - 1;
        const double taper = std::abs(t) < 0.5 ? 1 : (1 - std::cos(2 * std::numbers::pi * t)) / 2;
        const double angle =
            std::numbers::pi * ((2 * frequency + drift * t) * t - offset * (2 * t + 1));
        re += taper * std::cos(angle) / kSteps;
        im += taper * std::sin(angle) / kSteps;
      }
      weights_.data()[tap * 2 * kPoints + point] = static_cast<float>(re);
      weights_.data()[(tap * 2 + 1) * kPoints + point] = static_cast<float>(im);
    }
  }

  std::size_t length_;
  float coarse_loss_;
  float fine_loss_;
  FloatBuffer weights_;  // [kTaps][re, im][kPoints]
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
