#include <gtest/gtest.h>

#include "governor/lease.h"

namespace ebbwork::governor {
namespace {

using enum Lease::Step;
using enum ClientMode::Setting;

class LeaseTest : public testing::Test {
protected:
  Lease::Step after(double seconds, bool wanted, const ClientMode& mode) {
    time += Seconds(seconds);
    wall += Seconds(seconds);
    return lease.next(wanted, mode, time, wall);
  }

  static constexpr ClientMode kOurs{kRunNever, kRunByPreferences, Seconds(4)};
  Lease lease;
  Instant time;
  WallTime wall;
};

TEST_F(LeaseTest, is_renewed_while_wanted_and_ended_once) {
  EXPECT_EQ(after(1, true, {}), kRenew);
  EXPECT_EQ(after(1, true, kOurs), kRenew);
  EXPECT_EQ(after(1, false, kOurs), kEnd);
  EXPECT_EQ(after(1, false, {}), kNothing);
}

TEST_F(LeaseTest, neither_shortens_nor_ends_the_volunteers_suspension) {
  for (const ClientMode& theirs : {ClientMode{kRunNever, kRunByPreferences, Seconds(3600)},
                                   ClientMode{kRunNever, kRunNever}}) {
    for (const bool wanted : {true, false}) {
      ASSERT_EQ(after(1, true, {}), kRenew);
      EXPECT_EQ(after(1, wanted, theirs), kNothing);
    }
  }
}

TEST_F(LeaseTest, gives_way_for_the_rest_of_a_pause_if_the_volunteer_resumes) {
  ASSERT_EQ(after(1, true, {}), kRenew);
  EXPECT_EQ(after(1, true, {kRunAlways, kRunAlways}), kNothing);
  EXPECT_EQ(after(100, true, {kRunAlways, kRunAlways}), kNothing);
  EXPECT_EQ(lease.suspension(), Suspension::kOverridden);
  after(1, false, {});
  EXPECT_EQ(after(1, true, {kRunAlways, kRunAlways}), kRenew);
}

TEST_F(LeaseTest, one_that_has_run_out_is_not_taken_for_the_volunteers_wish) {
  ASSERT_EQ(after(1, true, {}), kRenew);
  EXPECT_EQ(after(6, true, {}), kRenew) << "the governor was frozen";
  wall += Seconds(3600);
  EXPECT_EQ(after(1, true, {}), kRenew) << "the machine slept";
  lease.forget();
  EXPECT_EQ(after(1, true, {}), kRenew) << "the client restarted";
}

TEST_F(LeaseTest, is_still_recognised_after_the_clock_is_set_back) {
  ASSERT_EQ(after(1, true, {}), kRenew);
  wall -= Seconds(3600);
  EXPECT_EQ(after(1, false, {kRunNever, kRunByPreferences, Seconds(3604)}), kEnd);
}

}  // namespace

}  // namespace ebbwork::governor
