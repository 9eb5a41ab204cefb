#include <gtest/gtest.h>

#include <algorithm>

#include "governor/duty_cycle.h"

namespace ebbwork::governor {
namespace {

constexpr Seconds kStep{0.001};
constexpr Instant kStart(Seconds(1234.5004));

TEST(DutyCycle, each_task_gets_its_share_of_any_two_seconds_and_the_total_is_even) {
  for (const int count : {1, 3, 6, 7, 16, 17, 33, 64, 256}) {
    for (const double share : {0.1, 0.25, 0.37, 0.75}) {
      const std::vector<DutyCycle> cycles = stagger(std::vector<Demand>(count, {share}));
      std::vector<int> steps(count);
      std::vector<int> loads(2000);
      for (int step = 0; step < 2000; ++step) {
        for (int i = 0; i < count; ++i) {
          const int runs = cycles[i].runs_at(kStart + step * kStep) ? 1 : 0;
          steps[i] += runs;
          loads[step] += runs;
        }
      }
      for (const int one : steps) EXPECT_NEAR(one / 2000.0, share, 0.006) << count;
      EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads),
                count <= 16 ? 1 : 2 * ((count + 15) / 16))
          << count;
    }
  }
}

TEST(DutyCycle, nothing_changes_before_the_next_change) {
  const DutyCycle cycle = stagger(std::vector<Demand>(3, {0.4})).back();
  for (int step = 0; step < 400; ++step) {
    const Instant time = kStart + step * kStep;
    EXPECT_EQ(cycle.runs_at(cycle.next_change(time) - kStep / 10), cycle.runs_at(time));
    EXPECT_NE(cycle.runs_at(cycle.next_change(time) + kStep / 10), cycle.runs_at(time));
  }
}

TEST(DutyCycle, the_tasks_of_one_gpu_run_together_and_those_of_two_in_turn) {
  const std::vector<DutyCycle> cycles = stagger(std::vector<Demand>{{0.5, 0}, {0.5, 1}, {0.5, 0}});
  for (int step = 0; step < 200; ++step) {
    const Instant time = kStart + step * kStep;
    EXPECT_EQ(cycles[0].runs_at(time), cycles[2].runs_at(time));
    EXPECT_NE(cycles[0].runs_at(time), cycles[1].runs_at(time));
  }
}

TEST(DutyCycle, a_paused_task_stops_at_once_and_runs_for_a_moment_within_twenty_seconds) {
  for (const DutyCycle& cycle : stagger(std::vector<Demand>(200, {0, {}, kStart}))) {
    EXPECT_FALSE(cycle.runs_at(kStart));
    EXPECT_GT(cycle.next_change(kStart), kStart + Seconds(9));
    EXPECT_LT(cycle.next_change(kStart), kStart + Seconds(20));
    EXPECT_LE(cycle.length / cycle.period, 0.005);
  }
}

}  // namespace

}  // namespace ebbwork::governor
