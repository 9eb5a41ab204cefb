#include <fmt/core.h>

#include <cmath>

#include "kernels/common/check_data.h"
#include "kernels/pulse/pulse.h"

namespace ebbwork::kernels {
namespace {

// Returns the most bins that any variant folds at once. More would overflow the cache.
std::size_t most_bins(std::size_t window) {
  if (window <= 1024) return 64;
  return window <= 4096 ? 32 : 16;
}

}  // namespace

std::vector<float> thresholds_favouring(std::size_t level, std::size_t window) {
  std::vector<float> thresholds;
  for_each_fold(window, [&](const Fold& fold) {
    const auto terms = static_cast<float>(fold.terms());
    const auto wobble = static_cast<float>(thresholds.size() % 5);
    thresholds.push_back(terms + (fold.level == level ? 6 + wobble : 60) * std::sqrt(terms));
  });
  return thresholds;
}

std::string PulseProblem::describe() const {
  return fmt::format("pulse window={} bins={} run={}", grid.window, grid.bins, bins_per_run);
}

// Nearly all the time is spent on folding, so all that matters is the octave of the window's
// length, and whether there are enough bins to fill a vector. The middle of the octave represents
// it, and is made odd so that the folds end partway through a vector.
PulseProblem PulseProblem::representative() const {
  const std::size_t window = std::max(std::bit_ceil(grid.window) / 4 * 3 + 1, kShortestPulseWindow);
  const std::size_t bins = std::min(grid.bins, most_bins(window));
  return {{bins, window <= 1024 ? window + window / 2 : window, window, window / 2},
          std::min(bins_per_run, bins)};
}

planner::CheckResults PulseProblem::run_checks(Kernel& kernel) const {
  const std::vector<float> power = awkward_spectrogram(grid.rows, grid.bins);
  planner::Guarded in(power);
  // The work grows with the square of the window, so long windows are checked on only a few bins
  // and two levels.
  const std::size_t levels = fold_levels(grid.window);
  const bool is_long = grid.window > 2048;
  const std::size_t few = grid.window > 8192 ? 1 : 3;
  const BinRange bins = is_long ? BinRange{grid.bins - std::min(few, grid.bins), grid.bins}
                                : BinRange{1, grid.bins - (grid.window % 3 == 2 ? 1 : 0)};
  planner::CheckResults results;
  for (std::size_t level = 0; level < levels; level += is_long ? levels - 1 : 1) {
    planner::Guarded thresholds(thresholds_favouring(level, grid.window));
    const auto check_with_floor = [&](float floor) {
      planner::Guarded scores(bins.size() * grid.windows());
      kernel.run(in.span(), bins, thresholds.span(), floor, scores.span());
      thresholds.verify_guards();
      std::vector<float> values = scores.output();
      for (float& value : values) value = std::max(value, floor);
      results.push_back({fmt::format("the folds of level {}", level), values, 0.1F});
      return values;
    };
    // A variant that skips windows must keep one that is only just over the floor.
    std::vector<float> scores = check_with_floor(0);
    if (level != 0 && level != levels - 1) continue;
    std::ranges::sort(scores);
    check_with_floor(0.999F * scores[scores.size() / 2]);
  }
  in.verify_unchanged(power);
  return results;
}

planner::Benchmark PulseProblem::benchmark(Kernel& kernel) const {
  const BinRange bins{0, std::min(bins_per_run, grid.bins)};
  // The floor and the thresholds are within a few percent of those of real units, whose best scores
  // soon reach this floor.
  constexpr float kTypicalFloor = 0.93F;
  std::vector<float> thresholds;
  for_each_fold(grid.window, [&thresholds](const Fold& fold) {
    const auto terms = static_cast<float>(fold.terms());
    thresholds.push_back(terms + 5.6F * std::sqrt(terms) + 17);
  });
  return [&kernel, bins, thresholds,
          power = planner::Workspace(planner::powers(grid.rows * grid.bins)),
          scores = planner::Workspace(bins.size() * grid.windows())] {
    kernel.run(power.span(), bins, thresholds, kTypicalFloor, scores.span());
  };
}

}  // namespace ebbwork::kernels
