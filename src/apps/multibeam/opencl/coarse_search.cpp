#include "src/apps/multibeam/opencl/coarse_search.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/coarse/interpolation.h"

namespace ebbwork::multibeam {
namespace {

// A node costs about as much as the ordinary search of three rates.
constexpr std::size_t kFewestRatesPerNode = 4;

// Groups the portions of each swept length and sign of rate, in ascending order of their rates.
auto neighbours_among(std::vector<Portion>& portions, const Analysis& analysis) {
  std::map<std::pair<std::size_t, bool>, std::vector<Portion*>> groups;
  for (Portion& portion : portions) {
    const Pair& pair = portion.steps.pair;
    if (analysis.plan(pair).swept) groups[{pair.length, pair.chirp < 0}].push_back(&portion);
  }
  for (auto& [key, group] : groups)
    std::ranges::sort(group, {}, [](const Portion* portion) { return portion->steps.pair.chirp; });
  return groups;
}

// Adds a rate on each side, so that a single one lies between two nodes as most do.
void surround(std::vector<kernels::Chirp>& chirps, const kernels::CoarseProblem& problem) {
  const kernels::Phase gap =
      kernels::Chirp::of(0.4 * problem.spacing(), static_cast<double>(problem.length))
          .per_sample_squared;
  chirps.insert(chirps.begin(), {chirps.front().per_sample_squared - gap});
  chirps.push_back({chirps.back().per_sample_squared + gap});
}

}  // namespace

void CoarseSearch::narrow(std::vector<Portion>& portions, const Analysis& analysis,
                          opencl::Mirror& mirror, kernels::BlockScores floors, bool is_forced) {
  const kernels::ConstSamples samples = analysis.samples();
  // Noise alone would exceed a lower floor at most rates.
  const bool floor_is_high = floors.spike > std::log(static_cast<float>(samples.size()));
  for (const auto& [key, group] : neighbours_among(portions, analysis)) {
    const LengthPlan& plan = analysis.plan(group.front()->steps.pair);
    std::vector<kernels::Chirp> chirps;
    for (const Portion* portion : group) chirps.push_back(analysis.chirp(portion->steps.pair));
    const bool pays =
        floor_is_high &&
        chirps.size() >= kFewestRatesPerNode * kernels::Nodes(plan.coarse(), chirps).size();
    if (!pays && !is_forced) continue;
    if (is_forced) surround(chirps, plan.coarse());
    const std::size_t first = is_forced ? 1 : 0;
    const kernels::Blocks blocks{mirror.of(samples.re, queue_), mirror.of(samples.im, queue_),
                                 plan.grid.rows};
    const std::vector<kernels::BlockScores> bounds =
        coarse_[plan.coarse()].run(blocks, chirps, floors);
    for (std::size_t i = 0; i < group.size(); ++i) {
      // A faulty device's NaN rules nothing out.
      group[i]->spikes = !std::islessequal(bounds[first + i].spike, floors.spike);
      group[i]->autocorrs = !std::islessequal(bounds[first + i].autocorr, floors.autocorr);
    }
  }
  std::erase_if(portions, [&analysis](const Portion& portion) {
    return analysis.plan(portion.steps.pair).swept && !portion.spikes && !portion.autocorrs;
  });
}

}  // namespace ebbwork::multibeam
