#include "kernels/autocorr/autocorr.h"
#include "kernels/common/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/autocorr/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/peak-inl.h"
#include "kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// The reference's method with half the work: its real sequence v becomes the H = length / 2
// complex numbers v[2n] + i v[2n + 1]. With Z their transform and t = exp(i pi d / (2 length)),
// twice the cosine transform is
//   Re(t (Z[d] + conj Z[H - d])) + Im(t^5 (Z[d] - conj Z[H - d]))
template <std::size_t Radix>
class HighwayAutocorr : public AutocorrProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const AutocorrProblem& problem) {
    if (problem.length / 2 < VectorFft<Radix>::kShortest) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwayAutocorr(const AutocorrProblem& problem)
      : half_(problem.length / 2), fft_(half_), fine_(2) {
    const Phase step = turns(1, 4 * problem.length);
    fine_.set(0, step);
    fine_.set(1, 5 * step);
    for (std::size_t d = 0; d < half_; d += kLanes) {
      coarse_.push_back({Twiddle(d * step), Twiddle(5 * d * step)});
    }
  }

  float run(std::span<const float> power, Samples scratch) override {
    float* const re = scratch.re.data();
    float* const im = scratch.im.data();
    pack(power, re + half_, im + half_);
    fft_.run({re + half_, im + half_}, [re, im](std::size_t k, Complexes bins) HWY_ATTR {
      store(bins.re, re + k);
      store(bins.im, im + k);
    });
    re[half_] = re[0];
    im[half_] = im[0];

    const Complexes fine = fine_[0];
    const Complexes fine_fifth = fine_[1];
    const auto squares = [&](std::size_t d) HWY_ATTR {
      const std::size_t mirror = half_ - d - (kLanes - 1);
      const Complexes z{load(re + d), load(im + d)};
      const Complexes other{reversed(load(re + mirror)), reversed(load(im + mirror))};
      const auto& [coarse, coarse_fifth] = coarse_[d / kLanes];
      const Complexes sum{z.re + other.re, z.im - other.im};
      const Complexes difference{z.re - other.re, z.im + other.im};
      const Floats cosine = multiply(multiply(coarse.lanes(), fine), sum).re +
                            multiply(multiply(coarse_fifth.lanes(), fine_fifth), difference).im;
      return cosine * cosine;
    };
    return peak_share(squares, half_) * static_cast<float>(2 * half_);
  }

private:
  static HWY_INLINE Floats reversed(Floats values) { return hn::Reverse(kFloats, values); }

  // z[n] = power[4n] + i power[4n + 2], and z[H - 1 - n] = power[4n + 3] + i power[4n + 1].
  void pack(std::span<const float> power, float* re, float* im) const {
    for (std::size_t n = 0; n < half_ / 2; n += kLanes) {
      Floats zeroth;
      Floats first;
      Floats second;
      Floats third;
      hn::LoadInterleaved4(kFloats, &power[4 * n], zeroth, first, second, third);
      store(zeroth, re + n);
      store(second, im + n);
      store(reversed(third), re + half_ - kLanes - n);
      store(reversed(first), im + half_ - kLanes - n);
    }
  }

  std::size_t half_;
  VectorFft<Radix> fft_;
  PhasorTable fine_;                            // t and t^5 for d < kLanes
  std::vector<std::array<Twiddle, 2>> coarse_;  // the same for d = 0, kLanes, 2 kLanes, ...
};

void add_variants(planner::Variants<AutocorrProblem>& variants) {
  variants.push_back(planner::variant_of<AutocorrProblem, HighwayAutocorr<8>>("radix8", kTarget));
  variants.push_back(planner::variant_of<AutocorrProblem, HighwayAutocorr<4>>("radix4", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_autocorr(planner::Variants<AutocorrProblem>& variants) {
  add_for_each_target<AutocorrProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
