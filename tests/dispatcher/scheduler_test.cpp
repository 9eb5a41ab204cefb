#include "dispatcher/scheduler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "tests/support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

ResourcesByTask resources_of(const std::vector<double>& grants) {
  ResourcesByTask resources;
  for (TaskId id = 0; id < grants.size(); ++id) resources[id] = {"multibeam", grants[id]};
  return resources;
}

// Workers whose turns take from half to twice their planned length, on a made-up clock.
class Simulation {
public:
  explicit Simulation(const std::vector<double>& grants, std::string_view rules = "")
      : resources(resources_of(grants)), limits(test::Trial(rules).limits()) {}

  // Returns the CPUs' worth that each task got.
  std::vector<double> run(Seconds length) {
    std::vector<double> got(resources.size());
    most_at_once = 0;
    scheduler_.update(allocate(resources, limits).of(kCpu));
    for (const Instant end = time_ + length; time_ < end;) {
      start_turns();
      Instant next = std::min(scheduler_.next_wake(), end);
      for (const Worker& worker : workers_) next = std::min(next, worker.end);
      for (const Worker& worker : workers_) {
        if (worker.end != kNever) got[worker.turn.task] += (next - time_) / length;
      }
      scheduler_.advance(time_ = next);
      for (Worker& worker : workers_) {
        if (worker.end > time_) continue;
        scheduler_.end_turn(worker.turn, worker.cpu_time);
        worker.end = kNever;
      }
    }
    return got;
  }

  ResourcesByTask resources;
  rules::Limits limits;
  std::set<TaskId> without_work;
  std::size_t most_at_once = 0;

private:
  struct Worker {
    Turn turn;
    Seconds cpu_time{};
    Instant end = kNever;
  };

  void start_turns() {
    workers_.resize(std::max(workers_.size(), scheduler_.workers()));
    std::size_t busy = workers_.size() - std::ranges::count(workers_, kNever, &Worker::end);
    for (Worker& worker : workers_) {
      if (worker.end != kNever || busy >= scheduler_.workers()) continue;
      const auto turn = scheduler_.next_turn(
          worker.turn.task, [this](TaskId id) { return !without_work.contains(id); });
      if (!turn) break;
      const Seconds cpu_time =
          turn->length * std::exp2(std::uniform_real_distribution(-1.0, 1.0)(random_));
      worker = {*turn, cpu_time, time_ + cpu_time};
      ++busy;
    }
    most_at_once = std::max(most_at_once, busy);
  }

  Scheduler scheduler_;
  std::vector<Worker> workers_;
  Instant time_;
  std::mt19937 random_{1};
};

TEST(Scheduler, a_fraction_of_a_cpu_is_a_worker_that_rests) {
  EXPECT_EQ(workers_for(0), 0);
  EXPECT_EQ(workers_for(pool_of(resources_of(std::vector(30, 0.1)))), 3);
  for (const double cpus : {0.05, 1.5, 1.9}) {
    Simulation simulation({cpus});
    EXPECT_NEAR(simulation.run(Seconds(60))[0], cpus, 0.02 * cpus);
    EXPECT_EQ(simulation.most_at_once, std::ceil(cpus));
  }
}

TEST(Scheduler, each_task_advances_on_its_own_grant) {
  std::vector<double> large_host(128, 1);
  large_host.push_back(128);
  for (const std::vector<double>& grants : {{1, 1}, {0.25, 0.75}, {0.5, 1.5, 4}, large_host}) {
    const std::vector<double> got = Simulation(grants).run(Seconds(grants.size() > 9 ? 10 : 60));
    for (std::size_t i = 0; i < grants.size(); ++i) {
      EXPECT_NEAR(got[i], grants[i], 0.03 * grants[i]) << "task " << i << " of " << grants.size();
    }
  }
}

TEST(Scheduler, a_grant_that_its_task_cannot_use_is_lent_and_not_repaid) {
  Simulation simulation({1, 1});
  simulation.without_work = {0};
  EXPECT_NEAR(simulation.run(Seconds(80))[1], 2, 0.01);
  simulation.without_work = {};
  EXPECT_NEAR(simulation.run(Seconds(80))[1], 1, 0.01);
}

TEST(Scheduler, time_that_a_rule_took_away_is_not_lent) {
  for (const auto& [rule, share] :
       std::map<std::string, double>{{"setThrottle(primes, 20)", 0.2}, {"pause(primes)", 0}}) {
    Simulation simulation({1, 1}, rule);
    simulation.resources[0].app = "primes";
    const std::vector<double> got = simulation.run(Seconds(20));
    EXPECT_NEAR(got[0], share, 0.005);
    EXPECT_NEAR(got[1], 1, 0.005);
  }
}

TEST(Scheduler, a_limit_on_threads_takes_the_same_share_from_every_task) {
  Simulation simulation({1, 3, 0}, "numthreads = 2; setThrottle(all, 50)");
  const std::vector<double> got = simulation.run(Seconds(60));
  EXPECT_NEAR(got[0], 0.25, 0.01);
  EXPECT_NEAR(got[1], 0.75, 0.01);
  EXPECT_EQ(got[2], 0);
  EXPECT_LE(simulation.most_at_once, 2);
}

TEST(Scheduler, a_throttle_holds_over_every_two_seconds) {
  for (const double cpus : {1, 8}) {
    for (const int percent : {1, 10, 25, 50, 75, 95}) {
      Simulation simulation({cpus}, fmt::format("setThrottle(all, {})", percent));
      for (int window = 0; window < 20; ++window) {
        ASSERT_NEAR(100 * simulation.run(Seconds(2))[0] / cpus, percent, 1.5) << cpus;
      }
    }
  }
}

TEST(Scheduler, throttled_workers_take_turns_and_do_not_surge_together) {
  Simulation simulation({16}, "setThrottle(all, 25)");
  simulation.run(Seconds(10));
  EXPECT_LE(simulation.most_at_once, 8);
}

TEST(Scheduler, a_throttle_leaves_no_debt_and_idleness_no_savings) {
  Simulation simulation({1}, "setThrottle(all, 0.1%)");
  simulation.run(Seconds(1));
  simulation.limits = test::Trial("").limits();
  EXPECT_NEAR(simulation.run(Seconds(0.1))[0], 1, 1e-6);
  simulation.limits = test::Trial("setThrottle(all, 50)").limits();
  simulation.without_work = {0};
  simulation.run(Seconds(60));
  simulation.without_work = {};
  EXPECT_NEAR(simulation.run(Seconds(1))[0], 0.5, 0.03);
}

TEST(Scheduler, a_work_item_under_way_waits_for_a_throttle_but_not_for_a_pause) {
  Scheduler scheduler;
  scheduler.update(
      allocate(resources_of({1}), test::Trial("setThrottle(all, 10)").limits()).of(kCpu));
  scheduler.end_turn(scheduler.further_turn(0).value_or(Turn()), Seconds(0.02));
  EXPECT_FALSE(scheduler.further_turn(0));
  EXPECT_NEAR(scheduler.next_wake().time_since_epoch().count(), 0.2, 1e-9);
  scheduler.update(allocate(resources_of({1}), test::Trial("pause()").limits()).of(kCpu));
  EXPECT_TRUE(scheduler.further_turn(0));
  EXPECT_FALSE(scheduler.next_turn(0, [](TaskId) { return true; }));
  EXPECT_EQ(scheduler.next_wake(), kNever);
}

TEST(Scheduler, a_worker_stays_with_its_task_until_another_is_well_behind) {
  Scheduler scheduler;
  scheduler.update(allocate(resources_of({1, 1}), {}).of(kCpu));
  int turns = 0;
  for (Turn turn; turn.task == 0 && turns < 99; ++turns) {
    turn = scheduler.next_turn(0, [](TaskId) { return true; }).value_or(Turn());
    scheduler.end_turn(turn, kSliceTime);
  }
  EXPECT_NEAR(turns, 7, 1);
}

TEST(Scheduler, has_no_more_workers_than_the_memory_bounds_allow) {
  constexpr std::uint64_t kMiB = 1 << 20;
  ResourcesByTask resources = resources_of({64, 0});
  resources[0].footprint = resources[1].footprint = {16 * kMiB, 10 * kMiB};
  resources[0].memory_bound = resources[1].memory_bound = 64 * kMiB;
  EXPECT_EQ(allocate(resources, {}).of(kCpu, 0).threads, 8);
  resources.erase(1);
  EXPECT_EQ(allocate(resources, {}).of(kCpu, 0).threads, 4);
  resources[0].memory_bound = 0;
  EXPECT_EQ(allocate(resources, {}).of(kCpu, 0).threads, 64);
}

}  // namespace
}  // namespace ebbwork::dispatcher
