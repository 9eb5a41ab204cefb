#include "ebbwork/kernels/common/simd_targets.h"
#include "ebbwork/kernels/spectrum/spectrum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ebbwork/kernels/spectrum/highway.cpp"
#include <hwy/foreach_target.h>

#include "ebbwork/kernels/spectrum/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

struct StorePower {
  float* power;

  HWY_INLINE void operator()(std::size_t k, Complexes bins) const {
    store(hn::MulAdd(bins.re, bins.re, bins.im * bins.im), power + k);
  }
};

class HighwaySpectrum : public SpectrumProblem::Kernel {
public:
  static std::optional<double> estimate(const SpectrumProblem& problem) {
    if (problem.length < VectorFft::kShortest) return std::nullopt;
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
  VectorFft fft_;
};

void add_variants(planner::Variants<SpectrumProblem>& variants) {
  variants.push_back(planner::variant_of<SpectrumProblem, HighwaySpectrum>("highway", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

void add_highway_spectrum(planner::Variants<SpectrumProblem>& variants) {
  add_for_each_target<SpectrumProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
