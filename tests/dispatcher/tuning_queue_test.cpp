#include "dispatcher/planning/tuning_queue.h"

#include <gtest/gtest.h>

namespace ebbwork::dispatcher {
namespace {

class TuningQueueTest : public testing::Test {
protected:
  // Returns how often the plans became suspect meanwhile.
  int work(const std::string& key, int seconds, double slowness = 1) {
    const planner::Use second{Seconds(1), Seconds(1), Seconds(1 / slowness)};
    int alarms = 0;
    for (int i = 0; i < seconds; ++i)
      alarms += queue.note({{key, {{key, {}, {}}, second}}}) ? 1 : 0;
    return alarms;
  }

  std::string claim() {
    std::string keys;
    for (const TuningQueue::Item& item : queue.claim()) {
      keys += item.ref.key;
      if (item.state == TuningQueue::State::kSuspect) keys += '?';
    }
    return keys;
  }

  TuningQueue queue{{}};
};

TEST_F(TuningQueueTest,
       measurements_come_one_at_a_time_the_most_used_first_and_within_their_share) {
  work("a", 3);
  work("b", 6);
  EXPECT_EQ(claim(), "") << "a short run pays nothing";
  work("c", 1);
  EXPECT_EQ(claim(), "bac");
  work("c", 100);
  EXPECT_EQ(claim(), "");
  queue.set_state("b", TuningQueue::State::kFailed);
  queue.release(Seconds(2));
  work("a", 63);
  EXPECT_EQ(claim(), "");
  work("a", 1);
  EXPECT_EQ(claim(), "ca");
}

TEST_F(TuningQueueTest, only_a_great_and_sustained_slowness_makes_plans_suspect) {
  EXPECT_EQ(work("a", 600, 1.4), 0);
  EXPECT_EQ(work("a", 40, 9) + work("a", 20) + work("a", 40, 9), 0);
  EXPECT_EQ(work("b", 20, 2), 1);
  EXPECT_EQ(claim(), "a?b?");
}

TEST_F(TuningQueueTest, a_slowness_that_new_plans_do_not_cure_is_accepted) {
  EXPECT_EQ(work("a", 6000, 2), 1);
  EXPECT_EQ(work("a", 600, 3.5), 1);
  EXPECT_EQ(work("a", 20) + work("a", 60, 2), 1);
}

}  // namespace
}  // namespace ebbwork::dispatcher
