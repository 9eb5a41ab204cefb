#include "stub/time_limit_guard.h"

#include <gtest/gtest.h>

#include "stub/time_limit.h"
#include "tests/support/made_up.h"

namespace ebbwork::stub {
namespace {

// Counts elapsed time and exits as the client does, for a task with a checkpoint every minute.
class TimeLimitGuardTest : public testing::Test {
protected:
  static constexpr double kLimitS = 3600;

  // One run of the task, until it exits. False if the client fails it.
  bool run(double throttle, double work_s) {
    TimeLimitGuard guard(scratch / "record",
                         {Seconds(announced_s), 1, [] { return Seconds(kLimitS); }});
    double elapsed_s = announced_s;
    const auto checkpoint = [&](bool announced) {
      guard.note_checkpoint(cpu_s, announced);
      if (announced) std::tie(announced_s, exits) = std::pair(elapsed_s, 0);
    };
    const auto pass = [&](double seconds) {
      guard.note_elapsed(Seconds(seconds));
      elapsed_s += seconds;
    };
    pass(2);
    if (guard.exits_running_out()) checkpoint(true);
    if (throttle < 1) guard.note_held_back();
    while (throttle > 0 && cpu_s < work_s && !guard.must_restart(cpu_s) && elapsed_s <= kLimitS) {
      pass(60);
      cpu_s += 60 * throttle;
      if (guard.may_announce()) checkpoint(true);
    }
    checkpoint(false);
    guard.note_exit(0);
    return elapsed_s <= kLimitS && ++exits <= 100;
  }

  test::Scratch scratch;
  double announced_s = 0;
  double cpu_s = 0;
  int exits = 0;
};

TEST_F(TimeLimitGuardTest, a_task_outlasts_any_number_of_exits) {
  for (int i = 0; i < 250; ++i) ASSERT_TRUE(run(0, 600)) << i;
  EXPECT_LE(announced_s, 10);
}

TEST_F(TimeLimitGuardTest, a_throttled_task_finishes_in_many_times_its_limit) {
  for (int i = 0; cpu_s < 1500; ++i) ASSERT_TRUE(run(0.01, 1500)) << i;
  EXPECT_EQ(TimeLimitGuard(scratch / "record", {{}, 1, [] { return Seconds(1); }}).saved_cpu_s(),
            cpu_s);
}

TEST_F(TimeLimitGuardTest, a_task_that_never_ends_still_meets_its_limit) {
  int runs = 0;
  while (run(0.5, 1e9)) ASSERT_LT(++runs, 200);
  EXPECT_GE(cpu_s, 12 * 3600);
}

TEST_F(TimeLimitGuardTest, without_rules_the_client_hears_of_every_checkpoint) {
  EXPECT_TRUE(run(1, 3000));
  EXPECT_EQ(announced_s, 3002);
}

TEST(TimeLimit, goes_by_the_speed_of_the_tasks_own_version) {
  const test::Scratch data;
  Assignment assignment;
  assignment.data_dir = data / "";
  assignment.grant.cpus = 1;
  assignment.app = "mb";
  assignment.version = 800;
  assignment.fpops_bound = 1e13;
  assignment.cpu_flops = 1e9;
  EXPECT_EQ(find_time_limit(assignment), Seconds(10000));

  const auto version = [](const char* app, double flops, const char* more) {
    return fmt::format(
        "<app_version>\n    <app_name>{}</app_name>\n    <version_num>800</version_num>\n"
        "    <avg_ncpus>1.000000</avg_ncpus>\n    <flops>{:f}</flops>\n{}</app_version>\n",
        app, flops, more);
  };
  test::write_text(data / "client_state.xml", version("other", 9e10, "") + version("mb", 2e10, "") +
                                                  version("mb", 5e11, "<coproc>\n</coproc>\n"));
  EXPECT_EQ(find_time_limit(assignment), Seconds(500));
}

}  // namespace
}  // namespace ebbwork::stub
