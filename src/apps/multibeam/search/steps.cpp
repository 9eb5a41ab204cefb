#include "src/apps/multibeam/search/steps.h"

#include <algorithm>
#include <bit>
#include <map>

#include "src/base/error.h"

namespace ebbwork::multibeam {
namespace {

// Each of these limits is far above what any real unit has.
constexpr std::size_t kMostSteps = 4'000'000;
constexpr std::size_t kLongestPulseWindow = std::size_t{1} << 18;
constexpr double kMostHours = 1000;

// A step has at least as many bins as the fastest kernels fold at once.
std::size_t fewest_bins(std::size_t window) {
  if (window <= 1024) return 64;
  return window <= 8192 ? 4 : 1;
}

// This is a power of two, so that no step ends in the middle of a vector of bins.
std::size_t bins_per_step(const kernels::WindowGrid& grid) {
  constexpr std::size_t kOperationsPerStep = std::size_t{1} << 28;
  const std::size_t per_window = grid.window * (2 * grid.window / 11 + 400);
  const std::size_t bins = kOperationsPerStep / per_window / grid.windows();
  return std::bit_floor(std::max(bins, fewest_bins(grid.window)));
}

// The cost is counted for each pair of points in a window. Short windows are folded in bytes, and
// long ones in words.
double folding_cost(const kernels::WindowGrid& grid) {
  return grid.window > 1024 ? 0.016 : 0.006;
}

}  // namespace

std::vector<StepPlan> cut_into_steps(const Settings& settings, const std::vector<Pair>& pairs) {
  constexpr double kNanosecondsPerHour = 3600e9;
  std::map<std::size_t, LengthPlan> plans;
  std::vector<StepPlan> steps;
  double cost = 0;
  for (const Pair& pair : pairs) {
    if (!plans.contains(pair.length)) plans[pair.length] = plan_length(settings, pair.length);
    const LengthPlan& plan = plans[pair.length];
    if (pair.pulses && plan.grid.window > kLongestPulseWindow) {
      throw Error(fmt::format("<pulse_max> allows windows of {} points, and the limit is {}",
                              plan.grid.window, kLongestPulseWindow));
    }
    const std::size_t width = pair.pulses ? bins_per_step(plan.grid) : pair.length;
    // Bin 0 is never searched.
    for (std::uint32_t first = 1; first < pair.length; first = steps.back().end_bin) {
      const std::size_t end = std::min<std::size_t>((first / width + 1) * width, pair.length);
      steps.push_back({pair, first, static_cast<std::uint32_t>(end)});
      cost += estimate_cost(plan, steps.back());
    }
    if (steps.size() > kMostSteps || cost > kMostHours * kNanosecondsPerHour) {
      throw Error(fmt::format("the header calls for more than {} steps or {} hours of work",
                              kMostSteps, kMostHours));
    }
  }
  return steps;
}

double estimate_cost(const LengthPlan& plan, const StepPlan& step) {
  const kernels::WindowGrid& grid = plan.grid;
  double cost = 0;
  if (step.opens_pair()) {
    const auto stages = static_cast<double>(std::bit_width(grid.bins) - 1);
    const double per_sample =
        0.8 + 0.1 * stages + (plan.autocorrs ? 1.2 : 0) + (step.pair.gaussians ? 0.8 : 0);
    cost += (plan.swept ? 0.35 : 1) * per_sample * static_cast<double>(grid.bins * grid.rows);
  }
  if (plan.triplets || step.pair.pulses) {
    const auto window = static_cast<double>(grid.window);
    const double per_point =
        (plan.triplets ? 0.2 : 0) + (step.pair.pulses ? 0.7 + folding_cost(grid) * window : 0);
    cost += per_point * window * static_cast<double>(step.bins().size() * grid.windows());
  }
  return cost;
}

}  // namespace ebbwork::multibeam
