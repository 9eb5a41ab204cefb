#include "dispatcher/worker_pool.h"

#include <gtest/gtest.h>

#include <array>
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
      if (gives_way) yield();
    }
    return test::counting_app().open(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return test::counting_app().runner(planner);
  }

  std::atomic<bool> may_end = false;
  std::atomic<bool> gives_way = true;
  mutable std::atomic<double> cpu_s = 0;
  mutable std::atomic<std::uint64_t> spins = 0;
  mutable std::atomic<int> opened = 0;
};

class WorkerPoolOpeningAJob : public testing::Test {
protected:
  void follow(std::string_view rules) {
    const Allocation allocation = allocate({{1, {"multibeam", 1}}}, test::Trial(rules).limits());
    task_state = allocation.gives_time_to(1) ? WorkerPool::TaskState::kRunning
                                             : WorkerPool::TaskState::kStopped;
    scheduler.update(allocation.of(kCpu));
  }

  void employ() {
    pool.employ(rules::Priority::kNormal,
                {[](TaskId) { return true; },
                 [&](const Turn&) { return WorkItem{1, OpenJob{files.spec(), nullptr}}; },
                 [&](TaskId) { return task_state; }});
  }

  std::vector<WorkItem> take_turn(Seconds patience = Seconds(100)) {
    employ();
    std::array events = {readable(pool.fd())};
    wait_for_any(events, now() + patience);
    return pool.collect();
  }

  void expect_standstill() {
    const std::uint64_t spins = app.spins;
    EXPECT_TRUE(take_turn(Seconds(0.1)).empty());
    EXPECT_EQ(app.spins, spins);
  }

  // Pauses the task while it opens, and gives out turns until the worker is on hold.
  void pause_until_held() {
    follow("");
    ASSERT_TRUE(take_turn().empty());
    follow("pause()");
    const Instant deadline = now() + Seconds(100);
    for (employ(); pool.size() > 0 && now() < deadline; employ()) take_turn(Seconds(0.1));
    ASSERT_EQ(pool.size(), 0);
  }

  SlowToOpen app;
  test::TaskFiles files{app, "abc"};
  WorkerPool::TaskState task_state = WorkerPool::TaskState::kRunning;
  Scheduler scheduler;
  test::Scratch state;
  WorkerPool pool{scheduler, std::make_shared<Planning>(state / "", std::vector{device::Cpu()})};
};

TEST_F(WorkerPoolOpeningAJob, holds_it_between_turns_and_lets_it_end_soon_under_a_pause) {
  // The scheduler's clock stands still, so the first turn is never earned.
  follow("setThrottle(all, 10)");
  EXPECT_TRUE(take_turn().empty());
  expect_standstill();

  app.may_end = true;
  follow("pause()");
  ASSERT_EQ(take_turn().size(), 1);
  employ();
  EXPECT_EQ(pool.size(), 0);
}

TEST_F(WorkerPoolOpeningAJob, holds_a_long_one_through_a_pause_and_then_goes_on_with_it) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  expect_standstill();
  EXPECT_FALSE(pool.has_host_work_item());

  app.may_end = true;
  follow("");
  const std::vector<WorkItem> items = take_turn();
  ASSERT_EQ(items.size(), 1);
  EXPECT_NE(std::get<OpenJob>(items[0].work).writer, nullptr);
  EXPECT_EQ(app.opened, 1);
}

TEST_F(WorkerPoolOpeningAJob, holds_none_before_it_has_had_a_turn_in_which_to_learn_of_the_pause) {
  app.gives_way = false;
  follow("");
  employ();
  follow("pause()");
  employ();
  for (const double overdue = app.cpu_s + 0.3; app.cpu_s < overdue;) std::this_thread::yield();
  app.gives_way = true;
  ASSERT_TRUE(take_turn().empty());
  ASSERT_TRUE(take_turn().empty());
  EXPECT_EQ(pool.size(), 1);
  employ();
  EXPECT_EQ(pool.size(), 0);

  app.may_end = true;
  follow("");
  EXPECT_EQ(take_turn().size(), 1);
}

TEST_F(WorkerPoolOpeningAJob, cancels_a_held_one_once_its_task_has_gone) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  task_state = WorkerPool::TaskState::kEnded;
  std::vector<WorkItem> items;
  for (const Instant end = now() + Seconds(100); items.empty() && now() < end;) {
    items = take_turn();
  }
  ASSERT_EQ(items.size(), 1);
  EXPECT_TRUE(items[0].failure.has_value());
  EXPECT_FALSE(pool.has_runaway());
}

}  // namespace
}  // namespace ebbwork::dispatcher
