#include "ebbwork/kernels/common/simd_targets.h"
#include "ebbwork/kernels/dechirp/dechirp.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ebbwork/kernels/dechirp/highway.cpp"
#include <hwy/foreach_target.h>

#include "ebbwork/kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// The top 32 bits of a phase, rounded.
HWY_INLINE std::int32_t narrow(Phase phase) {
  return static_cast<std::int32_t>((phase + (Phase{1} << 31)) >> 32);
}

// Six terms leave an error under 5e-7 within a quarter turn of zero.
template <int FirstPower>
HWY_INLINE Floats taylor(Floats square) {
  constexpr auto kSeries = taylor_series<6>(FirstPower);
  Floats sum = splat(static_cast<float>(kSeries.back()));
  HWY_UNROLL(8)
  for (std::size_t i = 2; i <= kSeries.size(); ++i) {
    sum = hn::MulAdd(sum, square, splat(static_cast<float>(kSeries[kSeries.size() - i])));
  }
  return sum;
}

// exp(2 pi i * phase / 2^32)
HWY_INLINE Complexes phasors(Ints phase) {
  // Doubling drops the nearest whole number of half turns. If that is odd, the sign flips.
  const Ints doubled = phase + phase;
  const Floats sign = hn::And(hn::BitCast(kFloats, hn::Xor(phase, doubled)), hn::SignBit(kFloats));
  const Floats x = hn::ConvertTo(kFloats, doubled) * splat(std::numbers::pi_v<float> * 0x1p-32F);
  const Floats square = x * x;
  return {hn::Xor(taylor<0>(square), sign), taylor<1>(square) * hn::Xor(x, sign)};
}

// A quadratic phase needs only two additions a step. In 32 bits their error grows with the square
// of the steps, to 2.4e-7 turn in a run of 64, so each run starts afresh from the exact phase.
// Hardware stops fetching ahead at the end of each page; with `Ahead`, software does not.
template <std::size_t Ahead>
class HighwayDechirp : public DechirpProblem::Kernel {
public:
  static std::optional<double> estimate(const DechirpProblem& problem) {
    if (problem.count % kLanes != 0) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwayDechirp(const DechirpProblem& /*problem*/) {}

  void run(ConstSamples in, std::uint64_t first_sample, Chirp chirp, Samples out) override {
    constexpr std::size_t kRun = 64 * kLanes;
    const Ints curvature = hn::Set(kInts, narrow(2 * chirp.at(kLanes)));
    for (std::size_t start = 0; start < in.size(); start += kRun) {
      std::array<std::int32_t, kLanes> phases{};
      std::array<std::int32_t, kLanes> slopes{};
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint64_t sample = first_sample + start + lane;
        phases[lane] = narrow(chirp.at(sample));
        slopes[lane] = narrow(chirp.at(sample + kLanes) - chirp.at(sample));
      }
      Ints phase = hn::LoadU(kInts, phases.data());
      Ints slope = hn::LoadU(kInts, slopes.data());
      const std::size_t end = std::min(start + kRun, in.size());
      for (std::size_t i = start; i < end; i += kLanes) {
        if constexpr (Ahead > 0) {
          prefetch(&in.re[i], Ahead);
          prefetch(&in.im[i], Ahead);
        }
        const Complexes value = multiply({load(&in.re[i]), load(&in.im[i])}, phasors(phase));
        store(value.re, &out.re[i]);
        store(value.im, &out.im[i]);
        phase = phase + slope;
        slope = slope + curvature;
      }
    }
  }
};

void add_variants(planner::Variants<DechirpProblem>& variants) {
  variants.push_back(planner::variant_of<DechirpProblem, HighwayDechirp<0>>("stream", kTarget));
  variants.push_back(planner::variant_of<DechirpProblem, HighwayDechirp<512>>("prefetch", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

void add_highway_dechirp(planner::Variants<DechirpProblem>& variants) {
  add_for_each_target<DechirpProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
