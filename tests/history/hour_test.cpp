// A scripted hour on a made-up clock. The rules, the dispatcher's decisions and the history are the
// real ones. The client and the workers are played here, and keep an account of their own.

#include <gtest/gtest.h>

#include <list>

#include "dispatcher/limit_states.h"
#include "dispatcher/task_sampler.h"
#include "history/recorder.h"
#include "history/store.h"
#include "tests/support/made_up.h"
#include "tests/support/scratch.h"

namespace ebbwork::history {
namespace {

constexpr double kTickS = 0.25;
constexpr double kTaskCpuS = 200;

constexpr std::string_view kRules = R"(
  if isRunning(game) then pause() endif
  if onBattery then setThrottle(all, 30%) endif)";

bool is_during(double time_s, double first_minute, double end_minute) {
  return time_s >= 60 * first_minute && time_s < 60 * end_minute;
}

class ScriptedHour : public testing::Test {
protected:
  struct Task {
    dispatcher::TaskId id = 0;  // 0 while it has no stub
    double returns_at_s = 0;
    double work_s = 0;
    protocol::Progress progress;
    Seconds waited{};
    std::optional<protocol::LimitState> leaving = std::nullopt;  // it is saving its checkpoint
  };

  struct Dispatcher {
    explicit Dispatcher(const fs::path& state_dir) : recorder(state_dir) {}

    dispatcher::LimitStates limit_states;
    dispatcher::TaskSampler sampler{"a.org"};
    Recorder recorder;
  };

  void SetUp() override {
    make_folder(state_dir);
    dispatchers.emplace_back(state_dir);
  }

  // A dispatcher that is killed stores nothing more, so it is only destroyed after the test.
  void kill_dispatcher() {
    dispatchers.back().recorder.wait(now() + Seconds(60));
    dispatchers.emplace_back(state_dir);
    for (Task& task : tasks) task.id = 0;
  }

  dispatcher::ResourcesByTask start_tasks(double time_s, bool suspended) {
    dispatcher::ResourcesByTask resources;
    for (Task& task : tasks) {
      if (task.id == 0 && time_s >= task.returns_at_s) {
        task.id = ++last_id;
        task.progress = {};
      }
      if (task.id != 0)
        resources[task.id] = {.app = "multibeam",
                              .cpus = suspended || task.leaving ? 0.0 : 1.0,
                              .waited = task.waited};
    }
    return resources;
  }

  void tick(double time_s, const rules::RuleResult& rules, bool suspended) {
    auto& [limit_states, sampler, recorder] = dispatchers.back();
    const Instant time{Seconds(time_s)};
    const dispatcher::ResourcesByTask resources = start_tasks(time_s, suspended);
    const dispatcher::Allocation allocation = allocate(resources, rules.limits);
    limit_states.update(resources, rules.limits, allocation, time);
    for (const auto& [id, task] : resources) follow(id, false);
    if (sampler.is_due(resources, time)) {
      recorder.observe({start + Seconds(time_s),
                        sampler.sample(resources, rules.limits, allocation, time), rules.readings});
    }
    for (Task& task : tasks) {
      if (task.id != 0)
        work(task, allocation.of(dispatcher::kCpu, task.id).cpus() * kTickS, time_s);
    }
  }

  void follow(dispatcher::TaskId id, bool has_ended) {
    dispatchers.back().sampler.follow(id, {"multibeam"}, dispatchers.back().limit_states.of(id),
                                      std::ranges::find(tasks, id, &Task::id)->progress, has_ended);
  }

  void work(Task& task, double cpu_s, double time_s) {
    task.progress.cpu_s += cpu_s;
    task.work_s += cpu_s;
    task.progress.fraction = std::min(task.work_s / kTaskCpuS, 1.0);
    all_cpu_s += cpu_s;
    follow(task.id, task.work_s >= kTaskCpuS);
    const protocol::LimitState state = dispatchers.back().limit_states.of(task.id);
    if (task.work_s >= kTaskCpuS) {
      task = {};
      ++finished;
    } else if (!task.leaving) {
      if (state.degree == protocol::LimitState::Degree::kStarved) task.leaving = state;
    } else {
      task = {0,
              time_s + task.leaving->return_after_s,
              task.work_s,
              {},
              Seconds(task.leaving->waited_s)};
      ++hand_backs;
    }
  }

  test::Scratch scratch;
  fs::path state_dir = scratch / "state";
  WallTime start = start_of(2'000'000) + Seconds(123);
  std::list<Dispatcher> dispatchers;
  std::array<Task, 2> tasks = {Task(), Task{.work_s = 70, .progress = {}}};
  dispatcher::TaskId last_id = 0;
  double all_cpu_s = 0;
  int finished = 0;
  int hand_backs = 0;
};

TEST_F(ScriptedHour, the_history_agrees_with_what_happened_within_1_percent) {
  test::Trial trial(kRules);
  double pause_s = 0;
  for (int ticks = 0; ticks <= 3600 / kTickS; ++ticks) {
    const double time_s = ticks * kTickS;
    if (time_s == 3009) kill_dispatcher();
    const bool gaming = is_during(time_s, 20, 35);
    // After the game, work is still paused until the client starts a task again.
    const bool all_away =
        std::ranges::all_of(tasks, [&](const Task& task) { return task.returns_at_s > time_s; });
    if (gaming || all_away) pause_s += kTickS;
    tick(time_s,
         trial.result(fmt::format("running={} onBattery={}", gaming ? "game" : "none",
                                  is_during(time_s, 5, 15)),
                      time_s),
         is_during(time_s, 40, 47));
  }
  dispatchers.pop_back();

  const Records records =
      Store(state_dir).read(period_at(start), period_at(start) + 96, 96, start + Seconds(3600));
  std::map<State, Use> by_state;
  std::map<State, std::string> rules;
  Use all;
  for (const auto& [activity, periods] : records.use) {
    const Use& use = periods.at(period_at(start));
    by_state[activity.state].add(use);
    all.add(use);
    rules[activity.state] += activity.rule;
  }
  const auto expect_close = [](Seconds recorded, double true_s) {
    EXPECT_NEAR(recorded.count(), true_s, true_s / 100);
    fmt::print("{:.1f} s recorded for {:.1f} s\n", recorded.count(), true_s);
  };
  EXPECT_TRUE(rules[State::kPaused].ends_with(":2: pause() (if isRunning(game))"));
  EXPECT_TRUE(rules[State::kThrottled].ends_with(":3: setThrottle(all, 30%) (if onBattery)"));
  EXPECT_GT(hand_backs, 20);
  EXPECT_EQ(all.finished_tasks, finished);
  expect_close(all.cpu_time, all_cpu_s);
  expect_close(by_state[State::kThrottled].time, 600);
  expect_close(by_state[State::kThrottled].allowed, 180);
  expect_close(by_state[State::kPaused].time, pause_s);
  expect_close(by_state[State::kSuspended].time, 420);
  expect_close(by_state[State::kRunning].time, 3600 - 600 - 420 - pause_s);
  expect_close(
      Seconds(records.sensors.at("onBattery, % of the time").begin()->second.integral / 100), 600);
}

}  // namespace
}  // namespace ebbwork::history
