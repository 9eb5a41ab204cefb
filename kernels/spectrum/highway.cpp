#include "kernels/common/simd_targets.h"
#include "kernels/spectrum/spectrum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spectrum/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

struct StorePower {
  float* power;

  HWY_INLINE void operator()(std::size_t k, Complexes bins) const {
    store(power_of(bins), power + k);
  }
};

template <std::size_t Radix>
class HighwaySpectrum : public SpectrumProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const SpectrumProblem& problem) {
    if (problem.length < VectorFft<Radix>::kShortest) return std::nullopt;
    return kVectorCost;
  }

  explicit HighwaySpectrum(const SpectrumProblem& problem)
      : length_(problem.length), fft_(problem.length) {}

  void run(Samples blocks, std::span<float> power) override {
    for (std::size_t start = 0; start < blocks.size(); start += length_) {
      fft_.run({&blocks.re[start], &blocks.im[start]}, StorePower{&power[start]});
    }
  }

private:
  std::size_t length_;
  VectorFft<Radix> fft_;
};

// Each lane transforms a whole block. This suits short blocks, for which the extra stage that joins
// the lanes would cost too much.
class SpectrumAcrossBlocks : public SpectrumProblem::Kernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const SpectrumProblem& problem) {
    // Beyond this, a vector of blocks overflows the first-level cache.
    constexpr std::size_t kLongest = 256;
    if (problem.length < kLanes || problem.length > kLongest) return std::nullopt;
    return 1.2 * kVectorCost;
  }

  explicit SpectrumAcrossBlocks(const SpectrumProblem& problem)
      : length_(problem.length),
        group_(kLanes * length_),
        fft_(length_),
        work_(2 * group_),
        rest_(2 * group_) {}

  void run(Samples blocks, std::span<float> power) override {
    std::size_t start = 0;
    for (; start + group_ <= blocks.size(); start += group_)
      transform(&blocks.re[start], &blocks.im[start], &power[start]);
    if (start == blocks.size()) return;
    // Lanes never mix, so those left over may hold anything.
    float* const rest = rest_.data();
    std::ranges::copy(blocks.re.subspan(start), rest);
    std::ranges::copy(blocks.im.subspan(start), rest + group_);
    transform(rest, rest + group_, rest);
    std::copy_n(rest, blocks.size() - start, &power[start]);
  }

private:
  void spread(const float* blocks, float* vectors) const {
    for (std::size_t n = 0, length = length_; n < length; n += kLanes) {
      transpose([&](std::size_t b) HWY_ATTR { return load(blocks + b * length + n); },
                [&](std::size_t i, Floats samples)
                    HWY_ATTR { store(samples, vectors + (n + i) * kLanes); });
    }
  }

  void transform(const float* re, const float* im, float* power) const {
    const StridedVectors data{work_.data(), work_.data() + group_};
    spread(re, data.re);
    spread(im, data.im);
    fft_.run(data);
    for (std::size_t k = 0, length = length_; k < length; k += kLanes) {
      transpose([&](std::size_t i) HWY_ATTR { return power_of(data(fft_.position(k + i))); },
                [&](std::size_t b, Floats bins) HWY_ATTR { store(bins, power + b * length + k); });
    }
  }

  std::size_t length_;
  std::size_t group_;  // the samples of one block for each lane
  LaneFft<8> fft_;
  FloatBuffer work_;
  FloatBuffer rest_;
};

void add_variants(planner::Variants<SpectrumProblem>& variants) {
  variants.push_back(planner::variant_of<SpectrumProblem, HighwaySpectrum<8>>("radix8", kTarget));
  variants.push_back(planner::variant_of<SpectrumProblem, HighwaySpectrum<4>>("radix4", kTarget));
  variants.push_back(
      planner::variant_of<SpectrumProblem, SpectrumAcrossBlocks>("across_blocks", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_spectrum(planner::Variants<SpectrumProblem>& variants) {
  add_for_each_target<SpectrumProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
