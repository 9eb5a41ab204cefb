// Bounds a block's autocorrelation between two chirp rates.
//
// With L for the length, the cosine transform of autocorr.h at delay d is Re(w^m C(m)), where
// m = d / 2 is a lag in samples, w = exp(i pi / L), and C(m) is the sum of power[k] w^(2 k m).
// C is a circular autocorrelation: a direct part at lag m, plus a wrapped part at lag m - L. In the
// powers at half bins the wrapped part has the other sign, which lets us take the two apart.
//
// As the rate changes, each part turns by a known angle, and apart from that it is band-limited.
// So a straight line between two rates is off by at most a known share of the peak's amplitude.
#if defined(EBBWORK_KERNELS_COARSE_DELAYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_COARSE_DELAYS_INL_H
#undef EBBWORK_KERNELS_COARSE_DELAYS_INL_H
#else
#define EBBWORK_KERNELS_COARSE_DELAYS_INL_H
#endif

#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/coarse/coarse.h"
#include "kernels/dechirp/chirp-inl.h"
#include "kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// The lags of one block at one rate.
class Lags {
public:
  struct Parts {
    Complex direct;
    Complex wrapped;
  };

  // `memory` has room for 2 * length floats.
  Lags(std::size_t length, float* memory) : length_(length), values_(memory) {}

  // It takes the transform of p + i q, where p and q are the powers at whole bins and at half bins
  // less their mean. For odd delays, bin k of those must first be turned by w^k.
  template <class Fft>
  HWY_INLINE void transform(const Fft& fft, StridedVectors powers, std::size_t parity) {
    float* const re = real_parts(parity);
    fft.run(powers, [re, length = length_](std::size_t k, Complexes bins) HWY_ATTR {
      const std::size_t at = (k + length / 4) & (length - 1);
      if (at >= length / 2) return;
      store(bins.re, re + at);
      store(bins.im, re + length / 2 + at);
    });
  }

  // For the delays 2 lag + parity, 2 (lag + 1) + parity, ...: twice the sum of the parts' powers.
  // That is no less than the square of their sum, however they turn.
  [[nodiscard]] HWY_INLINE Floats envelope(std::size_t lag, std::size_t parity) const {
    const float* const re = real_parts(parity) + length_ / 4;
    const auto power_at = [&](const float* at)
                              HWY_ATTR { return power_of({load(at), load(at + length_ / 2)}); };
    const Floats mirrored = hn::Reverse(kFloats, power_at(re - lag - parity - (kLanes - 1)));
    return (power_at(re + lag) + mirrored) * splat(0.5F);
  }

  // They include the factor w^m.
  [[nodiscard]] Parts parts(std::size_t delay) const {
    const float* const middle = real_parts(delay % 2) + length_ / 4;
    const auto at = [&](const float* re) { return Complex{re[0], re[length_ / 2]}; };
    const Complex ahead = at(middle + delay / 2);
    const Complex behind = at(middle - (delay + 1) / 2).conjugate();
    const Complex turn = phasor(turns(delay, 4 * length_));
    const Complex whole = (ahead + behind) * turn * 0.25;
    const Complex half = (ahead - behind) * Complex{0, -0.25} * turn * turn;
    return {whole + half, whole - half};
  }

  Chirp chirp;
  // The sum of |power - mean| over the bins that cross the end of the band on the way to a
  // neighbouring rate. Only odd delays notice that end.
  float crossing = 0;

private:
  [[nodiscard]] float* real_parts(std::size_t parity) const { return values_ + parity * length_; }

  std::size_t length_;
  float* values_;  // [parity][re, im][lag + length / 4]
};

// The rates that lie between those of two Lags.
class Interval {
  // This many lags share one threshold.
  static constexpr std::size_t kStretch = 256;

public:
  static constexpr std::size_t kShortestLength = 4 * kStretch;

  Interval(const Lags& low, const Lags& high, std::span<const Chirp> chirps, std::size_t length,
           std::uint64_t first_sample)
      : ends_{&low, &high},
        length_(length),
        drift_(drift_between(low.chirp, high.chirp, length)),
        rates_((chirps.size() + kLanes - 1) / kLanes) {
    const auto size = static_cast<double>(length);
    const double blocks = (static_cast<double>(first_sample) + (size - 1) / 2) / size;
    for (std::size_t i = 0; i < chirps.size(); ++i) {
      Rates& rates = rates_[i / kLanes];
      for (std::size_t end = 0; end < 2; ++end) {
        const double drift = drift_between(ends_[end]->chirp, chirps[i], length);
        rates.weight[end][i % kLanes] = static_cast<float>(1 - std::abs(drift) / drift_);
        rates.turn_per_delay[end][i % kLanes] = phase_of(-drift * blocks / size / 2);
        rates.wrapped_turn[end][i % kLanes] = phase_of(drift * blocks);
      }
    }
  }

  // Looks at every delay whose amplitude may exceed `floor`.
  HWY_INLINE void search(float floor) {
    std::size_t looks = 0;
    for (std::size_t parity = 0; parity < 2; ++parity) {
      const float edge = parity == 0 ? 0 : 2 * std::max(ends_[0]->crossing, ends_[1]->crossing);
      for (std::size_t first = 0; first < length_ / 4; first += kStretch) {
        const float least = std::max(floor * (1 - curvature(first + kStretch) / 4) - edge, 0.0F);
        for (std::size_t lag = first; lag < first + kStretch; lag += kLanes) {
          const Floats top =
              max_power(ends_[0]->envelope(lag, parity), ends_[1]->envelope(lag, parity));
          for (auto bits = bits_of(top > splat(least * least)); bits != 0; bits &= bits - 1) {
            interpolate(2 * (lag + std::countr_zero(bits)) + parity, edge);
            ++looks;
          }
        }
        if (looks <= most_looks(length_)) continue;
        for (Rates& rates : rates_) rates.top.fill(kUnbounded);
        return;
      }
    }
  }

  // The greatest amplitude that search() has found possible at that rate.
  [[nodiscard]] float amplitude(std::size_t i) const { return rates_[i / kLanes].top[i % kLanes]; }

private:
  template <class T>
  using ForEachEnd = std::array<std::array<T, kLanes>, 2>;
  struct Rates {
    ForEachEnd<float> weight{};
    ForEachEnd<std::int32_t> turn_per_delay{};
    ForEachEnd<std::int32_t> wrapped_turn{};
    std::array<float, kLanes> top{};
  };

  static std::int32_t phase_of(double turns) {
    return static_cast<std::int32_t>(std::llround(turns * 0x1p32));
  }

  // The straight line is off by at most this times the product of its two weights.
  [[nodiscard]] float curvature(std::size_t lag) const {
    const double share = static_cast<double>(lag) / static_cast<double>(length_);
    const double angle = std::numbers::pi * drift_ * share * (1 - share);
    return static_cast<float>(angle * angle / 2);
  }

  static HWY_INLINE Floats real_part(Complex value, Ints phase) {
    const Complexes turn = phasors(phase);
    return hn::NegMulAdd(turn.im, splat(static_cast<float>(value.im)),
                         turn.re * splat(static_cast<float>(value.re)));
  }

  HWY_NOINLINE void interpolate(std::size_t delay, float edge) {
    if (delay == 0) return;
    const std::array parts = {ends_[0]->parts(delay), ends_[1]->parts(delay)};
    for (Rates& rates : rates_) {
      Floats line = zeros();
      for (std::size_t end = 0; end < 2; ++end) {
        const Ints turn = hn::LoadU(kInts, rates.turn_per_delay[end].data()) *
                          hn::Set(kInts, static_cast<std::int32_t>(delay));
        const Ints wrapped = turn + hn::LoadU(kInts, rates.wrapped_turn[end].data());
        line = hn::MulAdd(
            load(rates.weight[end].data()),
            real_part(parts[end].direct, turn) + real_part(parts[end].wrapped, wrapped), line);
      }
      const Floats both = load(rates.weight[0].data()) * load(rates.weight[1].data());
      const Floats bound = hn::MulAdd(splat(4 * edge), both, hn::Abs(line)) /
                           hn::NegMulAdd(splat(curvature(delay / 2 + 1)), both, splat(1));
      store(hn::Max(bound, load(rates.top.data())), rates.top.data());
    }
  }

  std::array<const Lags*, 2> ends_;
  std::size_t length_;
  double drift_;  // from the one end to the other, in bins
  std::vector<Rates> rates_;
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
