#if defined(EBBWORK_KERNELS_CHIRP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_CHIRP_INL_H
#undef EBBWORK_KERNELS_CHIRP_INL_H
#else
#define EBBWORK_KERNELS_CHIRP_INL_H
#endif

#include "kernels/common/simd-inl.h"
#include "kernels/dechirp/dechirp.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// The hardware stops prefetching at the end of each page, so the code prefetches this many floats
// ahead.
inline constexpr std::size_t kAhead = 512;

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

// At i samples into a run that starts at n, a chirp's phase has two parts. One depends on i alone,
// and comes from a table. The other is linear in i, so its phasors are a geometric sequence. The
// error of that sequence grows by up to 1e-7 a step, so each run starts afresh.
class ChirpTable {
  static constexpr std::size_t kChains = 2;
  static constexpr std::size_t kStride = kChains * kLanes;

public:
  static constexpr std::size_t kRun = 32 * kStride;

  ChirpTable() : table_(2 * kRun) { tabulate({}); }

  // Calls sink(i, samples) for i = 0, kLanes, ..., with the de-chirped samples from in[i] on. The
  // size of `in` is a multiple of kRun.
  template <class Sink>
  HWY_INLINE void dechirp(ConstSamples in, std::uint64_t first_sample, Chirp chirp,
                          const Sink& sink) {
    if (chirp.per_sample_squared != tabulated_.per_sample_squared) tabulate(chirp);
    const float* const table = table_.data();
    for (std::size_t start = 0; start < in.size(); start += kRun) {
      const std::uint64_t sample = first_sample + start;
      const Phase slope = 2 * chirp.per_sample_squared * sample;
      const Complexes step = Twiddle(slope * kStride).lanes();
      std::array<Complexes, kChains> linear{};
      for (std::size_t c = 0; c < kChains; ++c) {
        const Ints lanes = hn::Iota(kInts, 0) * hn::Set(kInts, narrow(slope));
        linear[c] = phasors(lanes + hn::Set(kInts, narrow(chirp.at(sample) + slope * c * kLanes)));
      }
      const ConstSamples from = in.subspan(start, kRun);
      for (std::size_t first = 0; first < kRun; first += kStride) {
        HWY_UNROLL(2)
        for (std::size_t c = 0; c < kChains; ++c) {
          const std::size_t i = first + c * kLanes;
          prefetch(&from.re[i], kAhead);
          prefetch(&from.im[i], kAhead);
          const Complexes turn = multiply(linear[c], {load(table + i), load(table + kRun + i)});
          sink(start + i, multiply({load(&from.re[i]), load(&from.im[i])}, turn));
          linear[c] = multiply(linear[c], step);
        }
      }
    }
  }

private:
  void tabulate(Chirp chirp) {
    tabulated_ = chirp;
    for (std::size_t i = 0; i < kRun; i += kLanes) {
      std::array<std::int32_t, kLanes> phases{};
      for (std::size_t lane = 0; lane < kLanes; ++lane) phases[lane] = narrow(chirp.at(i + lane));
      const Complexes turn = phasors(hn::LoadU(kInts, phases.data()));
      store(turn.re, table_.data() + i);
      store(turn.im, table_.data() + kRun + i);
    }
  }

  Chirp tabulated_;
  FloatBuffer table_;  // [2][kRun]
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
