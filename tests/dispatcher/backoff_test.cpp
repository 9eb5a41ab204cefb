#include "dispatcher/gpu/backoff.h"

#include <gtest/gtest.h>

namespace ebbwork::dispatcher {
namespace {

class BackoffTest : public testing::Test {
protected:
  // A fault that long after the last wait ended. Returns the new wait.
  double fail_after(double seconds) {
    const Instant time = backoff.until() + Seconds(seconds);
    backoff.note_fault(time);
    return (backoff.until() - time).count();
  }

  Backoff backoff;
};

TEST_F(BackoffTest, a_gpu_without_faults_has_nothing_to_be_forgiven) {
  EXPECT_TRUE(backoff.has_expired(Instant()));
  EXPECT_FALSE(backoff.keeps_failing());
}

TEST_F(BackoffTest, the_wait_grows_fourfold_from_a_second_to_an_hour_and_stays_there) {
  for (const double wait_s : {1, 4, 16, 64, 256, 1024}) EXPECT_EQ(fail_after(0), wait_s);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(fail_after(0), 3600);
}

TEST_F(BackoffTest, the_third_fault_in_a_row_means_that_it_keeps_failing) {
  for (const bool expected : {false, false, true, true}) {
    fail_after(1);
    EXPECT_EQ(backoff.keeps_failing(), expected);
  }
}

TEST_F(BackoffTest, ten_good_minutes_after_the_wait_start_the_series_again) {
  fail_after(0);
  fail_after(0);
  EXPECT_EQ(fail_after(600), 16);
  EXPECT_FALSE(backoff.has_expired(backoff.until() + Seconds(600)));
  EXPECT_EQ(fail_after(601), 1);
  EXPECT_FALSE(backoff.keeps_failing());
  EXPECT_EQ(backoff.faults(), 4);
}

}  // namespace
}  // namespace ebbwork::dispatcher
