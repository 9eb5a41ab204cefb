#include "src/planner/race.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace ebbwork::planner {
namespace {

constexpr RaceTerms kTerms{Seconds(0), Seconds(1e6), 60};

TEST(Race, finds_a_winner_by_six_percent_through_slow_spells_and_wild_samples) {
  const std::vector<double> truth = {1.06, 1.5, 1, 1.1, 30};
  int right = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    double spell = 1;
    const RaceResult result = race(truth.size(), 0, kTerms, [&](std::size_t runner) {
      if (random() % 20 == 0) spell = random() % 2 == 0 ? 1 : 1.3;
      const double wild = random() % 10 == 0 ? 2 : 1;
      return Seconds(truth[runner] * spell * wild *
                     std::uniform_real_distribution(1.0, 1.05)(random));
    });
    right += result.winner == 2 ? 1 : 0;
  }
  EXPECT_GE(right, 93);
}

TEST(Race, drops_clear_losers_early_and_still_gives_their_times) {
  const std::vector<double> truth = {1, 1.01, 2, 30};
  std::vector<int> samples(truth.size());
  const RaceResult result = race(truth.size(), 0, kTerms, [&](std::size_t runner) {
    ++samples[runner];
    return Seconds(truth[runner]);
  });
  EXPECT_EQ(samples, (std::vector{60, 60, 2, 1}));
  EXPECT_EQ(result.times[3], Seconds(30));
}

TEST(Race, one_stall_does_not_put_a_quick_runner_out) {
  int samples = 0;
  const RaceResult result = race(2, 1, {Seconds(1), Seconds(1e6), 60}, [&](std::size_t runner) {
    if (samples++ == 0) return Seconds(0.5);
    return Seconds(runner == 0 ? 0.01 : 0.02);
  });
  EXPECT_EQ(result.winner, 0);
}

TEST(Race, only_a_clear_margin_unseats_the_present_winner) {
  const auto winner = [](double challenger) {
    return race(2, 1, kTerms,
                [=](std::size_t runner) { return Seconds(runner == 0 ? challenger : 1); })
        .winner;
  };
  EXPECT_EQ(winner(0.99), 1);
  EXPECT_EQ(winner(0.97), 0);
}

TEST(Race, a_runner_that_was_dropped_never_gets_a_better_time_than_the_winner) {
  // The last loses to the first while the second has a slow spell. The second then wins.
  std::vector<int> samples(3);
  const RaceResult result = race(3, 0, kTerms, [&](std::size_t runner) {
    const int round = samples[runner]++;
    if (runner == 1) return Seconds(round == 1 || round == 2 ? 3 : 0.9);
    return Seconds(runner == 0 ? 1 : 1.5);
  });
  ASSERT_EQ(result.winner, 1);
  ASSERT_EQ(samples[2], 3);
  EXPECT_GT(result.times[2], result.times[0]);
  EXPECT_GT(result.times[0], result.times[1]);
}

}  // namespace
}  // namespace ebbwork::planner
