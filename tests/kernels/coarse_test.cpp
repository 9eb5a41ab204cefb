#include <map>

#include "tests/kernels/coarse_scene.h"

namespace ebbwork::kernels {
namespace {

void expect_true_bounds_on_cpu(const CoarseProblem& problem, std::uint64_t seed) {
  expect_true_bounds(problem, seed, [&problem](Scene& scene, BlockScores floors) {
    std::map<std::string, std::vector<BlockScores>> bounds;
    for (const auto& variant : std::span(CoarseProblem::variants()).subspan(1)) {
      if (variant.estimate(problem)) bounds[variant.name()] = scene.bounds_by(variant, floors);
    }
    return bounds;
  });
}

TEST(CoarseSearch, bounds_scores_that_are_a_hair_over_their_floors) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) expect_true_bounds_on_cpu({4096, true}, seed);
  for (std::uint64_t seed = 0; seed < 10; ++seed) expect_true_bounds_on_cpu({4096, false}, seed);
}

TEST(SlowCoarseSearch, bounds_scores_in_many_more_blocks) {
  for (std::uint64_t seed = 30; seed < 600; ++seed)
    expect_true_bounds_on_cpu({seed % 11 == 0 ? 131072U : 4096U, seed % 13 > 3}, seed);
}

TEST(CoarseSearch, rules_out_silence_and_gives_up_on_floors_within_the_noise) {
  for (const auto& variant : std::span(CoarseProblem::variants()).subspan(1)) {
    Scene scene({4096, true}, 1);
    const BlockScores crowded = scene.bounds_by(variant, {1, 0.1F})[7];
    EXPECT_TRUE(crowded.spike == kUnbounded && crowded.autocorr == kUnbounded) << variant.name();
    std::ranges::fill(scene.samples, 0);
    const BlockScores silent = scene.bounds_by(variant, {})[7];
    EXPECT_TRUE(silent.spike == 0 && silent.autocorr == 0) << variant.name();
  }
}

}  // namespace
}  // namespace ebbwork::kernels
