#include "dispatcher/crew.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

#include "src/base/give_way.h"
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
      if (gives_way) give_way();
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

class CrewOpeningAJob : public testing::Test {
protected:
  void follow(std::string_view rules) {
    const Allotment allotment = allot({{1, {"multibeam", 1}}}, test::Trial(rules).limits());
    task_state = allotment.gives_time_to(1) ? Crew::TaskState::kRunning : Crew::TaskState::kStopped;
    scheduler.update(allotment.of(kCpu));
  }

  void employ() {
    crew.employ(rules::Priority::kNormal,
                {[](TaskId) { return true; },
                 [&](const Turn&) { return Chore{1, OpenJob{files.order(), nullptr}}; },
                 [&](TaskId) { return task_state; }});
  }

  std::vector<Chore> take_turn(Seconds patience = Seconds(100)) {
    employ();
    std::array events = {readable(crew.fd())};
    wait_for_any(events, now() + patience);
    return crew.collect();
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
    for (employ(); crew.size() > 0 && now() < deadline; employ()) take_turn(Seconds(0.1));
    ASSERT_EQ(crew.size(), 0);
  }

  SlowToOpen app;
  test::TaskFiles files{app, "abc"};
  Crew::TaskState task_state = Crew::TaskState::kRunning;
  Scheduler scheduler;
  test::Scratch state;
  Crew crew{scheduler, std::make_shared<Planning>(state / "", std::vector{device::Cpu()})};
};

TEST_F(CrewOpeningAJob, holds_it_between_turns_and_lets_it_end_soon_under_a_pause) {
  // The scheduler's clock stands still, so the first turn is never earned.
  follow("setThrottle(all, 10)");
  EXPECT_TRUE(take_turn().empty());
  expect_standstill();

  app.may_end = true;
  follow("pause()");
  ASSERT_EQ(take_turn().size(), 1);
  employ();
  EXPECT_EQ(crew.size(), 0);
}

TEST_F(CrewOpeningAJob, holds_a_long_one_through_a_pause_and_then_goes_on_with_it) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  expect_standstill();
  EXPECT_FALSE(crew.has_host_chore());

  app.may_end = true;
  follow("");
  const std::vector<Chore> chores = take_turn();
  ASSERT_EQ(chores.size(), 1);
  EXPECT_NE(std::get<OpenJob>(chores[0].work).ledger, nullptr);
  EXPECT_EQ(app.opened, 1);
}

TEST_F(CrewOpeningAJob, holds_none_before_it_has_had_a_turn_in_which_to_learn_of_the_pause) {
  app.gives_way = false;
  follow("");
  employ();
  follow("pause()");
  employ();
  for (const double overdue = app.cpu_s + 0.3; app.cpu_s < overdue;) std::this_thread::yield();
  app.gives_way = true;
  ASSERT_TRUE(take_turn().empty());
  ASSERT_TRUE(take_turn().empty());
  EXPECT_EQ(crew.size(), 1);
  employ();
  EXPECT_EQ(crew.size(), 0);

  app.may_end = true;
  follow("");
  EXPECT_EQ(take_turn().size(), 1);
}

TEST_F(CrewOpeningAJob, cancels_a_held_one_once_its_task_has_gone) {
  ASSERT_NO_FATAL_FAILURE(pause_until_held());
  task_state = Crew::TaskState::kEnded;
  std::vector<Chore> chores;
  for (const Instant end = now() + Seconds(100); chores.empty() && now() < end;) {
    chores = take_turn();
  }
  ASSERT_EQ(chores.size(), 1);
  EXPECT_TRUE(chores[0].failure.has_value());
  EXPECT_FALSE(crew.has_runaway());
}

}  // namespace
}  // namespace ebbwork::dispatcher
