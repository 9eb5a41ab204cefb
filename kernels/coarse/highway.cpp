#include "kernels/coarse/coarse.h"
#include "kernels/common/simd_targets.h"
#include "src/base/yield.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/coarse/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/coarse/delays-inl.h"
#include "kernels/coarse/spikes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

template <std::size_t Radix>
class HighwayCoarse : public CoarseProblem::Kernel {
public:
  static std::optional<double> estimate(const CoarseProblem& problem) {
    if (problem.length < std::max(ChirpTable::kRun, Interval::kShortestLength)) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwayCoarse(const CoarseProblem& problem)
      : length_(problem.length),
        autocorrs_(problem.autocorrs),
        fft_(length_),
        spikes_(length_, problem.spacing() / 2),
        fine_turns_(1) {
    fine_turns_.set(0, turns(1, 2 * length_));
    for (std::size_t i = 0; i < length_; i += kLanes) turns_.emplace_back(turns(i, 2 * length_));
  }

  void run(ConstSamples block, std::uint64_t first_sample, std::span<const Chirp> chirps,
           BlockScores floors, std::span<BlockScores> bounds, std::span<float> scratch) override {
    scratch_ = scratch.data();
    if (autocorrs_) lags_ = {Lags(length_, buffer(3).re), Lags(length_, buffer(4).re)};
    const float mean = energy_of(block);
    std::ranges::fill(bounds, BlockScores());
    if (mean == 0) return;
    const auto length = static_cast<float>(length_);
    const Nodes nodes({length_, autocorrs_}, chirps);
    const double blocks = static_cast<double>(first_sample) / length + 0.5;
    const auto shift = static_cast<std::size_t>(nodes.drift * blocks) + 1;
    const float whole = mean * std::sqrt(length);

    float last_spike = 0;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      yield();
      const Chirp chirp = nodes[node];
      const HalfBinSpectrum spectrum = transform(block, first_sample, chirp);
      const float spike = search_spikes(spectrum, mean, floors.spike * mean) / mean;
      if (autocorrs_) find_lags(chirp, shift, lags_[node % 2]);
      const std::size_t first = node > 0 ? nodes.starts[node - 1] : 0;
      const std::size_t end = nodes.starts[node];
      for (std::size_t i = first; i < end; ++i) bounds[i] = {std::max(spike, last_spike), 0};
      if (autocorrs_ && end > first) {
        Interval interval(lags_[(node + 1) % 2], lags_[node % 2],
                          chirps.subspan(first, end - first), length_, first_sample);
        interval.search(std::sqrt(floors.autocorr) * whole);
        for (std::size_t i = first; i < end; ++i) {
          const float amplitude = interval.amplitude(i - first) / whole;
          bounds[i].autocorr = amplitude * amplitude;
        }
      }
      last_spike = spike;
    }
  }

private:
  [[nodiscard]] StridedVectors buffer(std::size_t number) const {
    const std::size_t stride = length_ + CoarseProblem::kStagger;
    return {scratch_ + 2 * number * stride, scratch_ + (2 * number + 1) * stride};
  }

  // exp(i pi n / length) for the n of that vector.
  [[nodiscard]] HWY_INLINE Complexes half_bin(std::size_t vector) const {
    return multiply(turns_[vector].lanes(), fine_turns_[0]);
  }

  // By Parseval's theorem, this is the mean power at every rate.
  [[nodiscard]] float energy_of(ConstSamples block) const {
    double total = 0;
    for (std::size_t i = 0; i < length_;) {
      Floats sum = zeros();
      for (const std::size_t end = std::min(i + kSumRun * kLanes, length_); i < end; i += kLanes)
        sum = sum + power_of({load(&block.re[i]), load(&block.im[i])});
      total += sum_of(sum);
    }
    return static_cast<float>(total);
  }

  HalfBinSpectrum transform(ConstSamples block, std::uint64_t first_sample, Chirp chirp) {
    const StridedVectors plain = buffer(0);
    const StridedVectors shifted = buffer(1);
    table_.dechirp(block, first_sample, chirp, [&](std::size_t i, Complexes value) HWY_ATTR {
      plain.set(i / kLanes, value);
      shifted.set(i / kLanes, multiply(value, half_bin(i / kLanes)));
    });
    const HalfBinSpectrum spectrum = {buffer(2), buffer(0)};
    for (std::size_t half = 0; half < 2; ++half) {
      fft_.run(buffer(half), [to = spectrum[half]](std::size_t k, Complexes bins)
                                 HWY_ATTR { to.set(k / kLanes, bins); });
    }
    return spectrum;
  }

  // It also leaves the powers in buffer 1, as Lags wants them.
  [[nodiscard]] float search_spikes(const HalfBinSpectrum& spectrum, float mean,
                                    float floor) const {
    const Floats least = splat(spikes_.least_power(floor));
    const StridedVectors out = buffer(1);
    const auto [whole, half] = spectrum;
    float top = 0;
    std::size_t looks_left = most_looks(length_);
    for (std::size_t v = 0, end = length_ / kLanes; v < end; ++v) {
      const std::array powers = {power_of(whole(v)), power_of(half(v))};
      if (autocorrs_) out.set(v, {powers[0] - splat(mean), powers[1] - splat(mean)});
      if (hn::AllFalse(kFloats, max_power(powers[0], powers[1]) > least)) continue;
      for (std::size_t i = 0; i < 2; ++i) {
        for (auto bits = bits_of(powers[i] > least); bits != 0 && looks_left > 0;
             bits &= bits - 1) {
          top = std::max(top,
                         spikes_.around(spectrum, 2 * (v * kLanes + std::countr_zero(bits)) + i));
          --looks_left;
        }
      }
    }
    return looks_left > 0 ? top : kUnbounded;
  }

  void find_lags(Chirp chirp, std::size_t shift, Lags& lags) {
    const StridedVectors powers = buffer(1);
    const StridedVectors turned = buffer(0);
    lags.chirp = chirp;
    std::array<float, 2> sides{};
    for (std::size_t k = 0; k < std::min(shift, length_); ++k) {
      sides[0] += std::abs(powers.re[k]);
      sides[1] += std::abs(powers.re[length_ - 1 - k]);
    }
    lags.crossing = std::max(sides[0], sides[1]) / 2;
    for (std::size_t v = 0, end = length_ / kLanes; v < end; ++v)
      turned.set(v, multiply(powers(v), half_bin(v)));
    lags.transform(fft_, turned, 1);
    lags.transform(fft_, powers, 0);
  }

  std::size_t length_;
  bool autocorrs_;
  VectorFft<Radix> fft_;
  ChirpTable table_;
  SpikeBound spikes_;
  float* scratch_ = nullptr;  // of the present run
  std::vector<Lags> lags_;    // at the last two rates
  std::vector<Twiddle> turns_;
  PhasorTable fine_turns_;
};

void add_variants(planner::Variants<CoarseProblem>& variants) {
  variants.push_back(planner::variant_of<CoarseProblem, HighwayCoarse<8>>("radix8", kTarget));
  variants.push_back(planner::variant_of<CoarseProblem, HighwayCoarse<4>>("radix4", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_coarse(planner::Variants<CoarseProblem>& variants) {
  add_for_each_target<CoarseProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
