#include <fmt/core.h>

#include <cmath>

#include "kernels/common/check_data.h"
#include "kernels/triplet/triplet.h"

namespace ebbwork::kernels {

std::string TripletProblem::describe() const {
  return fmt::format("triplet bins={} rows={}", grid.bins, grid.rows);
}

// Nearly all the time is spent on fetching the columns, so the size of the windows hardly matters.
TripletProblem TripletProblem::representative() const {
  const std::size_t window = std::min(grid.rows, std::max<std::size_t>(grid.rows / 8 + 1, 17));
  return {{grid.bins, grid.rows, window, (window + 1) / 2}};
}

planner::CheckResults TripletProblem::run_checks(Kernel& kernel) const {
  std::vector<float> power = awkward_spectrogram(grid.rows, grid.bins);
  const std::size_t gap = (grid.window - 1) / 2;
  for (std::size_t peak = 0; peak < 3; ++peak) power[(grid.rows - peak * gap) * grid.bins - 1] = 1;
  planner::Guarded in(power);
  // About nine points of each window reach this level.
  const float level = std::log(static_cast<float>(grid.window) / 9 + 2);
  const std::size_t reach = std::min<std::size_t>(grid.bins - 1, 150);
  planner::CheckResults results;
  for (const BinRange bins : {BinRange{1, reach}, BinRange{grid.bins - reach, grid.bins}}) {
    std::vector<WindowId> found;
    kernel.run(in.span(), bins, {level, 1.002F * level}, found);
    std::vector<float> table(bins.size() * grid.windows());
    for (const WindowId id : found) ++table.at((id.bin - bins.first) * grid.windows() + id.window);
    results.push_back(
        {fmt::format("the windows of bins {} to {}", bins.first, bins.end - 1), table});
  }
  in.verify_unchanged(power);
  return results;
}

planner::Benchmark TripletProblem::benchmark(Kernel& kernel) const {
  return [&kernel, all = BinRange{1, grid.bins},
          power = planner::Workspace(planner::powers(grid.rows * grid.bins))] {
    std::vector<WindowId> found;
    kernel.run(power.span(), all, kTypicalTripletLevels, found);
  };
}

}  // namespace ebbwork::kernels
