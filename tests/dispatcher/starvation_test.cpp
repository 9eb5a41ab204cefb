#include "dispatcher/starvation.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

class StarvationTest : public testing::Test {
protected:
  bool starved(TaskId task, double time_s, std::string_view rules = "pause()") {
    starvation.update(resources, test::Trial(rules).limits(), Instant(Seconds(time_s)));
    return starvation.hand_back(task).has_value();
  }

  Starvation starvation;
  ResourcesByTask resources = {{1, {"multibeam", 1}}};
};

TEST_F(StarvationTest, takes_an_unbroken_minute_without_any_time) {
  EXPECT_FALSE(starved(1, 0));
  EXPECT_FALSE(starved(1, 50, "setThrottle(all, 1)"));
  EXPECT_FALSE(starved(1, 500, "numthreads = 0"));
  EXPECT_EQ(starvation.next_wake(), Instant(Seconds(560)));
  EXPECT_FALSE(starved(1, 559, "setThrottle(all, 0)"));
  EXPECT_TRUE(starved(1, 560));
  EXPECT_FALSE(starved(1, 561, "pause(); handBackAfter = 8h"));
}

TEST_F(StarvationTest, the_next_task_does_not_wait_all_over_again) {
  starved(1, 0);
  resources = {{2, {"multibeam", 1}}, {3, {"multibeam", 0}}};
  EXPECT_FALSE(starved(2, 61));
  EXPECT_TRUE(starved(2, 63));
  EXPECT_FALSE(starvation.hand_back(3)) << "a suspended task has nothing to hand back";
}

TEST_F(StarvationTest, nor_does_one_that_returns_unless_it_has_worked_since) {
  resources[1].waited = Seconds(60);
  EXPECT_FALSE(starved(1, 0));
  EXPECT_TRUE(starved(1, 2));
  EXPECT_FALSE(starved(1, 2, "pause(); handBackAfter = 8h"));
  starved(1, 3, "");
  starved(1, 4);
  EXPECT_FALSE(starved(1, 63));
}

TEST_F(StarvationTest, the_clients_own_throttle_does_not_start_the_wait_again) {
  for (int second = 0; second <= 60; ++second) {
    resources[1].cpus = second % 2 == 0 ? 1 : 0;
    EXPECT_EQ(starved(1, second), second == 60);
  }
}

TEST_F(StarvationTest, a_long_queue_empties_so_that_another_project_gets_the_cpu) {
  std::vector<double> ready_s(40);
  double time_s = 0;
  for (TaskId id = 1; std::ranges::min(ready_s) <= time_s; ++id) {
    ASSERT_LT(id, 100);
    const auto first = std::ranges::find_if(ready_s, [&](double s) { return s <= time_s; });
    resources = {{id,
                  {.app = "multibeam",
                   .cpus = 1,
                   .identity = static_cast<std::uint64_t>(first - ready_s.begin())}}};
    while (!starved(id, time_s)) ++time_s;
    *first =
        time_s + starvation.hand_back(id).value_or(Starvation::HandBack()).return_after.count();
    time_s += 2;
  }
}

}  // namespace
}  // namespace ebbwork::dispatcher
