#include "ebbwork/dispatcher/starvation.h"

#include <gtest/gtest.h>

#include "ebbwork/test_support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

class StarvationTest : public testing::Test {
protected:
  bool starved(TaskId task, double time_s, std::string_view rules = "pause()") {
    starvation.update(stakes, test::Trial(rules).limits(), Instant(Seconds(time_s)));
    return starvation.starved(task);
  }

  Starvation starvation;
  Stakes stakes = {{1, {"multibeam", 1}}};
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
  stakes = {{2, {"multibeam", 1}}, {3, {"multibeam", 0}}};
  EXPECT_FALSE(starved(2, 61));
  EXPECT_TRUE(starved(2, 63));
  EXPECT_FALSE(starvation.starved(3)) << "a suspended task has nothing to hand back";
}

TEST_F(StarvationTest, nor_does_one_that_returns_unless_it_has_worked_since) {
  stakes[1].returning = true;
  EXPECT_FALSE(starved(1, 0));
  EXPECT_TRUE(starved(1, 2));
  starved(1, 3, "");
  starved(1, 4);
  EXPECT_FALSE(starved(1, 63));
}

}  // namespace
}  // namespace ebbwork::dispatcher
