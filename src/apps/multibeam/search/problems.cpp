#include "src/apps/multibeam/search/problems.h"

#include <bit>
#include <map>
#include <tuple>

#include "kernels/autocorr/autocorr.h"
#include "kernels/dechirp/dechirp.h"
#include "kernels/pulse/pulse.h"
#include "kernels/spectrum/spectrum.h"
#include "kernels/spike/spike.h"
#include "kernels/triplet/triplet.h"
#include "src/apps/multibeam/search/steps.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/apps/multibeam/unit/work_unit.h"

namespace ebbwork::multibeam {

void add_problems(const Header& header, planner::ProblemSet& problems) {
  const Settings& settings = header.settings;
  std::map<std::size_t, LengthPlan> plans;
  for (const std::size_t length : settings.lengths()) plans[length] = plan_length(settings, length);

  // The key is the FFT length, whether there are Gaussians, and how many bins are folded at once.
  std::map<std::tuple<std::size_t, bool, std::size_t>, double> costs;
  double total = 0;
  for (const StepPlan& step : cut_into_steps(settings, make_pair_table(header).pairs)) {
    const double cost = estimate_cost(plans.at(step.pair.length), step);
    costs[{step.pair.length, step.pair.gaussians,
           step.pair.pulses ? std::bit_ceil(step.bins().size()) : 0}] += cost;
    total += cost;
  }
  for (const auto& [kind, cost] : costs) {
    const auto [length, gaussians, folded] = kind;
    const LengthPlan& plan = plans.at(length);
    const double share = cost / total;
    problems.add(kernels::DechirpProblem{batch_size(settings, length)}, share);
    problems.add(kernels::SpectrumProblem{length}, share);
    if (plan.spikes) problems.add(kernels::SpikeProblem{length}, share);
    if (plan.autocorrs) problems.add(kernels::AutocorrProblem{length}, share);
    if (plan.swept) problems.add(plan.coarse(), share);
    if (gaussians) problems.add(plan.gaussian, share);
    if (plan.triplets) problems.add(kernels::TripletProblem{plan.grid}, share);
    if (folded > 0) problems.add(kernels::PulseProblem{plan.grid, folded}, share);
  }
}

std::vector<Header> typical_headers() {
  const std::string text = generate_unit({}).text;
  Header header = parse_work_unit("", bytes_of(text)).header;
  // Real units have their rates close enough together for sweeps.
  header.settings.chirp_resolution = 0.333F;
  std::vector<Header> headers;
  for (const double angle_range_deg : {0.01, 0.1, 0.2, 0.42, 1.3}) {
    headers.emplace_back(header).settings.angle_range_deg = angle_range_deg;
  }
  return headers;
}

}  // namespace ebbwork::multibeam
