// The pulse variants that fold in whole numbers must keep every window that beats the floor,
// however narrowly, and whatever saturates.

#include <gtest/gtest.h>

#include "kernels/pulse/pulse.h"

namespace ebbwork::kernels {
namespace {

// Noise with a train of pulses in most bins, from faint to overwhelming.
std::vector<float> spectrogram_with_pulses(const WindowGrid& grid) {
  std::vector<float> power = planner::powers(grid.rows * grid.bins);
  const float mean = mean_of(power);
  constexpr std::array kHeights = {0.0F, 0.5F, 3.0F, 40.0F, 1e6F};
  for (std::size_t bin = 0; bin < grid.bins; ++bin) {
    const std::size_t period = bin % 7 == 0 ? grid.rows : 5 + bin * grid.rows / 200;
    for (std::size_t row = bin % 5; row < grid.rows; row += period) {
      power[row * grid.bins + bin] += mean * kHeights[bin % kHeights.size()];
    }
  }
  return power;
}

TEST(PulseSieve, keeps_each_window_that_is_a_hair_over_the_floor) {
  ASSERT_GT(PulseProblem::variants().size(), 1) << "there is only the reference";
  for (const std::size_t window : {17, 130, 701}) {
    const PulseProblem problem{{64, window, window, window}, 64};
    const std::vector<float> power = spectrogram_with_pulses(problem.grid);
    for (const std::size_t level : {std::size_t{0}, fold_levels(window) - 1}) {
      const std::vector<float> thresholds = thresholds_favouring(level, window);
      std::vector<float> exact(problem.grid.bins);
      const auto& variants = PulseProblem::variants();
      variants.front().build(problem)->run(power, {0, exact.size()}, thresholds, 0, exact);
      for (const planner::Variant<PulseProblem>& variant : std::span(variants).subspan(1)) {
        const auto kernel = variant.build(problem);
        for (std::size_t bin = 0; bin < exact.size(); ++bin) {
          float score = 0;
          kernel->run(power, {bin, bin + 1}, thresholds, exact[bin] * (1 - 1e-4F), {&score, 1});
          EXPECT_NEAR(score, exact[bin], 1e-4 * exact[bin])
              << variant.name() << ", window " << window << ", level " << level << ", bin " << bin;
        }
      }
    }
  }
}

}  // namespace
}  // namespace ebbwork::kernels
