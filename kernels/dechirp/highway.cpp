#include "kernels/common/simd_targets.h"
#include "kernels/dechirp/dechirp.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dechirp/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/dechirp/chirp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// A quadratic phase needs only two additions a step. In 32 bits their error grows with the square
// of the steps, to 2.4e-7 turn in a run of 64, so each run starts afresh from the exact phase.
class SeriesDechirp : public DechirpProblem::Kernel {
public:
  static std::optional<double> estimate(const DechirpProblem& problem) {
    if (problem.count % kLanes != 0) return std::nullopt;
    return kVectorCost;
  }

  explicit SeriesDechirp(const DechirpProblem& /*problem*/) {}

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
        prefetch(&in.re[i], kAhead);
        prefetch(&in.im[i], kAhead);
        const Complexes value = multiply({load(&in.re[i]), load(&in.im[i])}, phasors(phase));
        store(value.re, &out.re[i]);
        store(value.im, &out.im[i]);
        phase = phase + slope;
        slope = slope + curvature;
      }
    }
  }
};

// This variant needs half the operations of SeriesDechirp.
class TableDechirp : public DechirpProblem::Kernel {
public:
  static std::optional<double> estimate(const DechirpProblem& problem) {
    if (problem.count % ChirpTable::kRun != 0) return std::nullopt;
    return 0.8 * kVectorCost;
  }

  explicit TableDechirp(const DechirpProblem& /*problem*/) {}

  void run(ConstSamples in, std::uint64_t first_sample, Chirp chirp, Samples out) override {
    table_.dechirp(in, first_sample, chirp, [out](std::size_t i, Complexes value) HWY_ATTR {
      store(value.re, &out.re[i]);
      store(value.im, &out.im[i]);
    });
  }

private:
  ChirpTable table_;
};

void add_variants(planner::Variants<DechirpProblem>& variants) {
  variants.push_back(planner::variant_of<DechirpProblem, SeriesDechirp>("series", kTarget));
  variants.push_back(planner::variant_of<DechirpProblem, TableDechirp>("table", kTarget));
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_dechirp(planner::Variants<DechirpProblem>& variants) {
  add_for_each_target<DechirpProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
