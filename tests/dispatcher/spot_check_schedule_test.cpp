#include "dispatcher/gpu/spot_check_schedule.h"

#include <gtest/gtest.h>

#include "dispatcher/scheduler.h"
#include "tests/support/counting_app.h"

namespace ebbwork::dispatcher {
namespace {

// One slice from GPU 0 waits for a check.
class SpotCheckScheduleTest : public testing::Test {
protected:
  SpotCheckScheduleTest() {
    slicer.deliver({slicer.cut(0, kSliceTime, time), {}}, kSliceTime, time);
  }

  [[nodiscard]] bool due(std::size_t most_ahead = 100) const {
    return checks.is_due(slicer, 0, most_ahead, time);
  }

  // Passes a check, and returns the whole milliseconds until the next is due.
  int pass_and_wait() {
    checks.begin(time);
    checks.pass(time);
    slicer.note_pass(0);
    int waited_ms = 0;
    for (time += Seconds(1e-6); !due() && waited_ms < 5000; ++waited_ms) time += Seconds(1e-3);
    return waited_ms;
  }

  Instant time;
  Slicer slicer{test::counting_app().open({{"input", Bytes(100, std::byte{'a'})}}, {}), 0};
  SpotCheckSchedule checks;
};

TEST_F(SpotCheckScheduleTest, a_check_is_due_only_on_a_gpu_whose_slices_wait_for_one) {
  EXPECT_TRUE(due());
  EXPECT_FALSE(checks.is_due(slicer, 1, 100, time));
}

TEST_F(SpotCheckScheduleTest, one_runs_at_a_time_and_an_abandoned_one_is_due_again) {
  checks.begin(time);
  time += Seconds(100);
  EXPECT_FALSE(due());
  checks.abandon();
  EXPECT_TRUE(due());
}

TEST_F(SpotCheckScheduleTest, the_interval_doubles_from_50_ms_to_a_second) {
  for (const int ms : {50, 100, 200, 400, 800, 1000, 1000}) EXPECT_EQ(pass_and_wait(), ms);
}

TEST_F(SpotCheckScheduleTest, a_gpu_that_was_wrong_is_checked_four_times_a_second) {
  checks = SpotCheckSchedule(true);
  for (const int ms : {50, 100, 200, 250, 250}) EXPECT_EQ(pass_and_wait(), ms);
}

TEST_F(SpotCheckScheduleTest,
       a_task_waits_neither_for_its_first_check_nor_with_nothing_else_to_do) {
  checks.begin(time);
  checks.pass(time);
  EXPECT_TRUE(due());
  slicer.note_pass(0);
  EXPECT_FALSE(due());
  EXPECT_TRUE(due(1));
}

TEST_F(SpotCheckScheduleTest, a_pass_covers_the_time_up_to_the_start_of_its_check) {
  checks.begin(Instant(Seconds(5)));
  EXPECT_EQ(checks.pass(Instant(Seconds(6))), Instant(Seconds(5)));
}

TEST_F(SpotCheckScheduleTest,
       for_a_gpu_that_was_wrong_it_covers_only_what_four_checks_have_followed) {
  checks = SpotCheckSchedule(true);
  for (int second = 1; second <= 6; ++second) {
    checks.begin(Instant(Seconds(second)));
    EXPECT_EQ(checks.pass(Instant(Seconds(second + 0.5))),
              second < 4 ? Instant::min() : Instant(Seconds(second - 3)));
  }
}

}  // namespace
}  // namespace ebbwork::dispatcher
