#include <fmt/core.h>

#include <cmath>

#include "kernels/common/check_data.h"
#include "kernels/pulse/pulse.h"

namespace ebbwork::kernels {
namespace {

// No variant takes more at once, as they would overflow the cache.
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

// The time goes on folding, so only the octave of the window counts, and whether a vector of bins
// can be filled. The octave's middle stands for it, made odd so that the folds have ragged ends.
PulseProblem PulseProblem::representative() const {
  const std::size_t window = std::max(std::bit_ceil(grid.window) / 4 * 3 + 1, kShortestPulseWindow);
  const std::size_t bins = std::min(grid.bins, most_bins(window));
  return {{bins, window <= 1024 ? window + window / 2 : window, window, window / 2},
          std::min(bins_per_run, bins)};
}

planner::CheckResults PulseProblem::run_checks(Kernel& kernel) const {
  const std::vector<float> power = awkward_spectrogram(grid.rows, grid.bins);
  planner::Guarded in(power);
  // The work grows with the square of the window, so long ones get a few bins and two levels.
  const std::size_t levels = fold_levels(grid.window);
  const bool ref = grid.window > 2048;
  const std::size_t few = grid.window > 8192 ? 1 : 3;
  const BinRange bins = ref ? BinRange{grid.bins - std::min(few, grid.bins), grid.bins}
                            : BinRange{1, grid.bins - (grid.window % 3 == 2 ? 1 : 0)};
  planner::CheckResults answers;
  for (std::size_t level = 0; level < levels; level += ref ? levels - 1 : 1) {
    planner::Guarded thresholds(thresholds_favouring(level, grid.window));
    const auto answer = [&](float floor) {
      planner::Guarded scores(bins.size() * grid.windows());
      kernel.run(in.span(), bins, thresholds.span(), floor, scores.span());
      thresholds.verify_guards();
      std::vector<float> values = scores.output();
      for (float& value : values) value = std::max(value, floor);
      answers.push_back({fmt::format("the folds of level {}", level), values, 0.1F});
      return values;
    };
    // A variant that skips windows must keep one that is only just over the floor.
    std::vector<float> scores = answer(0);
    if (level != 0 && level != levels - 1) continue;
    std::ranges::sort(scores);
    answer(0.999F * scores[scores.size() / 2]);
  }
  in.verify_unchanged(power);
  return answers;
}

planner::Benchmark PulseProblem::benchmark(Kernel& kernel) const {
  const BinRange bins{0, std::min(bins_per_run, grid.bins)};
  // Within a few percent of those of real units, whose best scores soon reach this floor.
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
