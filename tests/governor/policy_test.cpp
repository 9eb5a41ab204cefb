#include <gtest/gtest.h>

#include "governor/policy.h"
#include "governor/task_sampler.h"
#include "src/base/lists.h"
#include "tests/support/made_up.h"

namespace ebbwork::governor {
namespace {

// A client with some tasks, which is asked once a second.
class PolicyTest : public testing::Test {
protected:
  ClientTask& add(TaskFacts facts) {
    const int number = static_cast<int>(report.tasks.size());
    return report.tasks.emplace_back(
        ClientTask{.id = std::to_string(number),
                   .slot = number,
                   .pid = 100 + number,
                   .state = ClientTask::State::kExecuting,
                   .is_scheduled = true,
                   .facts = std::make_shared<TaskFacts>(std::move(facts))});
  }

  void use(std::string_view text) { limits = test::Trial(text).limits(); }

  // Returns for how many of those seconds all work was to be suspended.
  int run(int seconds = 1) {
    int suspended = 0;
    for (int i = 0; i < seconds; ++i) {
      report.time = time += Seconds(1);
      plan = policy.decide(report, {}, limits, time);
      suspended += plan.suspend_all_work ? 1 : 0;
    }
    return suspended;
  }

  std::vector<double> shares() {
    run();
    return transformed(plan.controls, &TaskControl::share);
  }

  using Shares = std::vector<double>;
  const rules::App beam{"multibeam"};
  const rules::App primes{"primes"};
  ClientLink::Report report{.connected = true};
  rules::Limits limits;
  Policy policy;
  Plan plan;
  Instant time;
};

TEST_F(PolicyTest, numthreads_counts_all_working_tasks_on_cpus_and_ebbworks_own_get_no_signals) {
  add({.app = beam, .cpus = 2});
  add({.app = beam, .cpus = 2, .is_ebbworks = true});
  add({.app = beam, .is_ebbworks = true, .has_own_rules = true});
  add({.app = beam, .uses_gpu = true, .gpu = 0});
  add({.app = primes});
  use("numthreads = 1; setThrottle(all, 50); pause(primes)");
  EXPECT_EQ(shares(), (Shares{0.125, 0.5, 0}));
  EXPECT_EQ(plan.machine.working_cpus, 4);
  EXPECT_EQ(plan.granted_cpus, 5);
  EXPECT_EQ(plan.tasks[0].limit.rule.value_or(rules::Origin()).text, "numthreads = 1");
}

TEST_F(PolicyTest, the_history_hears_of_each_task_that_no_dispatcher_has) {
  using enum history::State;
  add({.app = beam}).cpu_time = Seconds(5);
  add({.app = primes});
  add({.app = beam}).state = ClientTask::State::kSuspended;
  add({.app = beam, .is_ebbworks = true});
  add({.app = primes, .is_ebbworks = true}).state = ClientTask::State::kWithoutProcess;
  add({.app = beam}).is_scheduled = false;
  add({.app = beam});
  use("setThrottle(all, 50); pause(primes)");
  add({.app = {"away"}, .is_ebbworks = true}).state = ClientTask::State::kWithoutProcess;
  std::swap(report.tasks.at(6), report.tasks.at(7));
  report.tasks.at(6).is_postponed = true;
  TaskSampler sampler;
  run();
  sampler.sample(report, plan);
  report.tasks.at(6).is_postponed = false;
  report.tasks.front().cpu_time = Seconds(5.5);
  report.tasks.pop_back();
  run();

  const std::vector<history::TaskSample> samples = sampler.sample(report, plan);
  EXPECT_EQ(transformed(samples, [](const auto& task) { return task.activity.state; }),
            (std::vector{kThrottled, kPaused, kSuspended, kPaused, kRunning}));
  EXPECT_EQ(samples.front().cpu_time, Seconds(0.5));
  EXPECT_TRUE(samples.at(1).activity.rule.ends_with("pause(primes)"));
  EXPECT_EQ(std::ranges::count_if(samples, &history::TaskSample::has_finished), 1);
  EXPECT_TRUE(sampler.sample({}, {}).empty()) << "a client that has gone finishes nothing";
}

TEST_F(PolicyTest, a_task_on_an_unknown_gpu_gets_the_strictest_limit) {
  for (const std::optional<int> gpu : std::vector<std::optional<int>>{0, 1, 2, {}})
    add({.app = beam, .uses_gpu = true, .gpu = gpu});
  use("setThrottle(all, 50); setGPUThrottle(1, 80); excludeGPU(2)");
  EXPECT_EQ(shares(), (Shares{0.5, 0.8, 0, 0}));
}

TEST_F(PolicyTest, only_a_long_pause_of_all_tasks_goes_through_the_client) {
  add({.app = beam});
  add({.app = primes});
  add({.app = primes, .is_cpu_intensive = false});
  use("pause(primes)");
  EXPECT_EQ(run(100), 0);
  use("pause()");
  EXPECT_EQ(run(100), 40);
  EXPECT_EQ(shares(), (Shares{0, 0, 1}));
  report.all_work = Suspension::kOverridden;
  EXPECT_EQ(shares(), (Shares{1, 1, 1}));
}

TEST_F(PolicyTest, the_client_gets_a_chance_to_start_an_app_that_is_not_paused) {
  add({.app = primes});
  use("pause(primes); handBackAfter = 0s");
  EXPECT_EQ(run(1220), 1200);
}

TEST_F(PolicyTest, gpus_stay_suspended_after_the_client_has_taken_their_tasks_off) {
  add({.app = beam});
  ClientTask& task = add({.app = beam, .uses_gpu = true, .gpu = 0});
  use("excludeGPU(0); handBackAfter = 5s");
  run(10);
  task.is_scheduled = false;
  task.state = ClientTask::State::kWithoutProcess;
  EXPECT_EQ(run(1000), 0);
  EXPECT_TRUE(plan.suspend_gpu_work);
  task.is_suspended_by_user = true;
  run();
  EXPECT_FALSE(plan.suspend_gpu_work);
}

TEST_F(PolicyTest, what_the_client_takes_away_is_not_taken_again) {
  add({.app = beam, .is_in_machine_or_container = true, .stays_in_memory = true});
  add({.app = primes, .stays_in_memory = true});
  use("setThrottle(multibeam, 40); setThrottle(primes, 10)");
  EXPECT_NEAR(run(1000), 600, 15);
  EXPECT_EQ(shares(), (Shares{1, 0.25}));
}

TEST_F(PolicyTest, a_throttle_through_the_client_waits_for_checkpoints) {
  ClientTask& task = add({.app = beam, .is_in_machine_or_container = true});
  task.cpu_time_at_checkpoint = Seconds(1);
  use("setThrottle(all, 50)");
  EXPECT_EQ(run(25), 10);
  // A throttle that comes and goes must not cost the work either.
  use("");
  run();
  use("setThrottle(all, 50)");
  EXPECT_EQ(run(300), 0);
  EXPECT_EQ(plan.machine.cpu_time, 1) << "other tasks have to be throttled by themselves meanwhile";
  task.cpu_time_at_checkpoint = Seconds(2);
  EXPECT_NEAR(run(400), 305, 2);
}

TEST_F(PolicyTest, a_task_that_is_short_of_time_is_no_longer_held_by_signals) {
  ClientTask& task = add({.app = beam, .time_limit = Seconds(1200)});
  use("setThrottle(all, 10)");
  task.fraction_done = 0.5;
  task.elapsed = Seconds(499);
  EXPECT_EQ(shares(), Shares{0.1});
  task.elapsed = Seconds(501);
  EXPECT_EQ(shares(), Shares{1});
  EXPECT_NEAR(run(1000), 900, 15);
  report.problem = "the password is refused";
  EXPECT_EQ(shares(), Shares{1});
}

TEST_F(PolicyTest, a_paused_task_that_is_short_of_time_does_not_stop_the_others) {
  add({.app = beam});
  add({.app = primes, .time_limit = Seconds(1200)}).elapsed = Seconds(1000);
  use("pause(primes)");
  EXPECT_EQ(run(100), 0);
  EXPECT_EQ(shares(), (Shares{1, 1}));
  use("pause()");
  EXPECT_EQ(run(100), 100);
}

TEST_F(PolicyTest, excluding_the_gpus_leaves_the_client_free_to_start_tasks_on_cpus) {
  add({.app = beam, .uses_gpu = true, .gpu = 0});
  use("excludeGPU(all)");
  EXPECT_EQ(run(100), 0);
  EXPECT_TRUE(plan.suspend_gpu_work);
}

TEST_F(PolicyTest, a_paused_task_runs_to_read_what_the_client_tells_it) {
  ClientTask& task = add({.app = beam});
  use("pause()");
  run();
  EXPECT_GT(policy.decide(report, {}, limits, time + Seconds(5)).controls[0].share, 0)
      << "the client is silent";
  task.state = ClientTask::State::kSuspended;
  EXPECT_GT(shares()[0], 0);
  run(5);
  EXPECT_TRUE(plan.controls[0].spares_main);
  task.state = ClientTask::State::kEnding;
  EXPECT_EQ(shares(), Shares{1});
}

}  // namespace

}  // namespace ebbwork::governor
