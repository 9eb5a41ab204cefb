#include "dispatcher/worker_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "src/base/yield.h"
#include "tests/support/counting_app.h"
#include "tests/support/local_job.h"
#include "tests/support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

// Opening a job takes until the test says so.
class SlowToOpen : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return test::counting_app().info(); }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    ++opened;
    for (; !may_end; ++spins) {
      cpu_s = thread_cpu_time().count();
      if (yields) yield();
    }
    return test::counting_app().open(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return test::counting_app().runner(planner);
  }

  std::atomic<bool> may_end = false;
  std::atomic<bool> yields = true;
  mutable std::atomic<double> cpu_s = 0;
  mutable std::atomic<std::uint64_t> spins = 0;
  mutable std::atomic<int> opened = 0;
};

class WorkerPoolOpeningAJob : public testing::Test {
protected:
  void follow(std::string_view rules) {
    core.update({{1, task}}, {{1, {"multibeam", 1}}},
                test::Trial("priority = normal\n" + std::string(rules)).limits());
  }

  void assign_work() { pool.assign_work(); }

  // Returns whether the job has opened.
  bool take_turn(Seconds patience = Seconds(100)) {
    assign_work();
    wait_for(pool.waitable(), now() + patience);
    pool.collect();
    return task->slicer() != nullptr;
  }

  void expect_standstill() {
    const std::uint64_t spins = app.spins;
    EXPECT_FALSE(take_turn(Seconds(0.1)));
    EXPECT_EQ(app.spins, spins);
  }

  // Pauses the task while it opens, and gives out turns until the worker is on hold.
  void pause_until_held() {
    follow("");
    ASSERT_FALSE(take_turn());
    follow("pause()");
    const Instant deadline = now() + Seconds(100);
    for (assign_work(); pool.size() > 0 && now() < deadline; assign_work()) take_turn(Seconds(0.1));
    ASSERT_EQ(pool.size(), 0);
  }

  SlowToOpen app;
  test::TaskFiles files{app, "abc"};
  std::shared_ptr<Task> task = std::make_shared<Task>(1, files.spec());
  Core core;
  test::Scratch state;
  WorkerPool pool{core, std::make_shared<Planning>(state / "", std::vector{device::Cpu()})};
};

TEST_F(WorkerPoolOpeningAJob, holds_it_between_turns_and_lets_it_end_soon_under_a_pause) {
  // The core's clock stands still, so the first turn is never earned.
  follow("setThrottle(all, 10)");
  EXPECT_FALSE(take_turn());
  expect_standstill();

  app.may_end = true;
  follow("pause()");
  ASSERT_TRUE(take_turn());
  assign_work();
  EXPECT_EQ(pool.size(), 0);
}

TEST_F(WorkerPoolOpeningAJob, holds_a_long_one_through_a_pause_and_then_goes_on_with_it) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  expect_standstill();

  app.may_end = true;
  follow("");
  EXPECT_TRUE(take_turn());
  EXPECT_EQ(app.opened, 1);
}

TEST_F(WorkerPoolOpeningAJob, holds_none_before_it_has_had_a_turn_in_which_to_learn_of_the_pause) {
  app.yields = false;
  follow("");
  assign_work();
  follow("pause()");
  assign_work();
  for (const double overdue = app.cpu_s + 0.3; app.cpu_s < overdue;) std::this_thread::yield();
  app.yields = true;
  ASSERT_FALSE(take_turn());
  ASSERT_FALSE(take_turn());
  EXPECT_EQ(pool.size(), 1);
  assign_work();
  EXPECT_EQ(pool.size(), 0);

  app.may_end = true;
  follow("");
  EXPECT_TRUE(take_turn());
}

TEST_F(WorkerPoolOpeningAJob, cancels_a_held_one_once_its_task_has_gone) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  core.update({}, {}, {});
  const std::multiset<TaskId>& under_way = core.devices().at(kCpu).host_work;
  for (const Instant end = now() + Seconds(100); !under_way.empty() && now() < end;) take_turn();
  EXPECT_TRUE(under_way.empty());
  EXPECT_FALSE(pool.has_runaway());
}

}  // namespace
}  // namespace ebbwork::dispatcher
