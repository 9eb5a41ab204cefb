#include "kernels/autocorr/autocorr.h"
#include "kernels/coarse/coarse.h"
#include "kernels/spectrum/spectrum.h"
#include "kernels/spike/spike.h"
#include "src/base/yield.h"

namespace ebbwork::kernels {
namespace {

template <class Problem>
auto reference_for(const Problem& problem) {
  return Problem::variants().front().build(problem);
}

class ReferenceCoarse : public planner::Reference<CoarseProblem> {
public:
  explicit ReferenceCoarse(const CoarseProblem& problem) : problem_(problem) {}

  void run(ConstSamples block, std::uint64_t first_sample, std::span<const Chirp> chirps,
           BlockScores /*floors*/, std::span<BlockScores> bounds,
           std::span<float> /*scratch*/) override {
    for (std::size_t i = 0; i < chirps.size(); ++i) {
      yield();
      bounds[i] = exact_scores(problem_, block, first_sample, chirps[i]);
    }
  }

private:
  CoarseProblem problem_;
};

}  // namespace

BlockScores exact_scores(const CoarseProblem& problem, ConstSamples block,
                         std::uint64_t first_sample, Chirp chirp) {
  const std::size_t length = problem.length;
  std::vector<float> re(length);
  std::vector<float> im(length);
  std::vector<float> power(length);
  reference_for(DechirpProblem{length})->run(block, first_sample, chirp, {re, im});
  reference_for(SpectrumProblem{length})->run({re, im}, power);
  BlockScores scores;
  reference_for(SpikeProblem{length})->run(power, {&scores.spike, 1});
  if (problem.autocorrs)
    scores.autocorr = reference_for(AutocorrProblem{length})->run(power, {re, im});
  return scores;
}

const planner::Variants<CoarseProblem>& CoarseProblem::variants() {
  return planner::variant_list<CoarseProblem, ReferenceCoarse, add_coarse_variants>();
}

}  // namespace ebbwork::kernels
