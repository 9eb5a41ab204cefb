#include "ebbwork/dispatcher/scheduler.h"

#include <gtest/gtest.h>

#include <vector>

namespace ebbwork::dispatcher {
namespace {

std::vector<Share> hungry(const std::vector<double>& grants) {
  std::vector<Share> shares;
  shares.reserve(grants.size());
  for (const double cpus : grants) shares.push_back({.cpus = cpus, .has_work = true});
  return shares;
}

// Runs equal slices on all workers in turn. Returns the CPUs' worth that each task got.
std::vector<double> simulate(std::vector<Share>& shares, int rounds = 4000) {
  std::vector<std::optional<std::size_t>> serving(workers_for(pool_of(shares)));
  std::vector<double> got(shares.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::optional<std::size_t>& task : serving) {
      if (task) {
        --shares[*task].busy_workers;
        charge(shares, *task, kSliceTime);
        got[*task] += 1.0 / rounds;
      }
      task = choose_task(shares, task);
      if (task) ++shares[*task].busy_workers;
    }
  }
  for (Share& share : shares) share.busy_workers = 0;
  return got;
}

TEST(Scheduler, a_fraction_of_a_cpu_is_a_worker_that_rests) {
  EXPECT_EQ(workers_for(0), 0);
  EXPECT_EQ(workers_for(1.5), 2);
  EXPECT_EQ(workers_for(pool_of(hungry(std::vector(30, 0.1)))), 3);
  EXPECT_EQ(duty_of(0, 1.5), 1);
  EXPECT_EQ(duty_of(1, 1.5), 0.5);
  EXPECT_EQ(rest_after(Seconds(1), 1), Seconds(0));
  EXPECT_EQ(rest_after(Seconds(1), 0.25), Seconds(3));
}

TEST(Scheduler, each_task_advances_on_its_own_grant) {
  std::vector<double> large_host(128, 1);
  large_host.push_back(128);
  for (const std::vector<double>& grants : {{1, 1}, {0.25, 0.75}, {0.5, 1.5, 4}, large_host}) {
    std::vector<Share> shares = hungry(grants);
    const std::vector<double> got = simulate(shares, 1000);
    for (std::size_t i = 0; i < grants.size(); ++i) {
      EXPECT_NEAR(got[i], grants[i], 0.03 * grants[i]) << "task " << i << " of " << grants.size();
    }
  }
}

TEST(Scheduler, a_grant_that_its_task_cannot_use_is_lent_and_not_repaid) {
  std::vector<Share> shares = hungry({1, 1});
  shares[0].has_work = false;
  EXPECT_NEAR(simulate(shares)[1], 2, 0.01);
  shares[0].has_work = true;
  EXPECT_NEAR(simulate(shares)[1], 1, 0.01);
}

TEST(Scheduler, has_no_more_workers_than_the_memory_bounds_allow) {
  constexpr std::uint64_t kMiB = 1 << 20;
  std::vector<Share> shares = hungry({64, 0});
  shares[0].footprint = shares[1].footprint = {16 * kMiB, 10 * kMiB};
  shares[0].memory_bound = shares[1].memory_bound = 64 * kMiB;
  EXPECT_EQ(usable_pool(shares), 8);
  EXPECT_EQ(usable_pool(std::span(shares).first(1)), 4);
  shares[0].memory_bound = 0;
  EXPECT_EQ(usable_pool(shares), 64);
}

TEST(Scheduler, a_suspended_task_gets_nothing) {
  std::vector<Share> shares = hungry({0, 1});
  shares[1].has_work = false;
  EXPECT_EQ(choose_task(shares, 0), std::nullopt);
}

TEST(Scheduler, a_worker_stays_with_its_task_until_another_is_well_behind) {
  std::vector<Share> shares = hungry({1, 1});
  shares[1].credit = kSliceTime;
  EXPECT_EQ(choose_task(shares, 0), 0);
  shares[1].credit = 10 * kSliceTime;
  EXPECT_EQ(choose_task(shares, 0), 1);
}

}  // namespace
}  // namespace ebbwork::dispatcher
