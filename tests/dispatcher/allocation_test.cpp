#include "dispatcher/allocation.h"

#include <gtest/gtest.h>

#include "tests/support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

TaskResources on_cpus(double cpus) {
  return {.app = "multibeam", .cpus = cpus, .uses_gpus = true};
}

TaskResources on_gpu(DeviceId gpu, double share, double cpus = 0) {
  return {"multibeam", cpus, {{gpu, share}}, true, true};
}

Allocation under(const ResourcesByTask& resources, const char* rules) {
  return allocate(resources, test::Trial(rules).limits());
}

TEST(Allocation, a_task_is_not_limited_again_for_what_the_governor_has_taken) {
  const auto cpus = [](const char* text, const rules::MachineShare& machine) {
    rules::Limits limits = test::Trial(text).limits();
    limits.machine = machine;
    return allocate({{0, on_cpus(2)}}, limits).of(kCpu, 0).cpus();
  };
  EXPECT_EQ(cpus("", {.working_cpus = 8}), 2);
  EXPECT_EQ(cpus("numthreads = 2", {.working_cpus = 8}), 0.5);
  EXPECT_EQ(cpus("numthreads = 1", {.working_cpus = 1}), 1)
      << "the governor has yet to see the task";
  EXPECT_EQ(cpus("setThrottle(all, 25)", {.cpu_time = 0.5}), 1);
  EXPECT_EQ(cpus("numthreads = 2", {.working_cpus = 8, .cpu_time = 0.25}), 2);
  EXPECT_EQ(cpus("", {.cpu_time = 0.25}), 2);
}

TEST(Allocation, a_gpu_is_excluded_included_and_throttled_by_itself) {
  const ResourcesByTask resources = {{0, on_gpu(0, 1, 1)}, {1, on_gpu(1, 0.5, 1)}, {2, on_cpus(1)}};
  const auto gpus = [&](const char* rules) {
    const Allocation allocation = under(resources, rules);
    EXPECT_EQ(allocation.of(0, 2).cpus() + allocation.of(1, 2).cpus(), 0) << "it was granted none";
    return std::pair(allocation.of(0, 0).cpus(), allocation.of(1, 1).cpus());
  };
  EXPECT_EQ(gpus("excludeGPU(0)"), std::pair(0.0, 0.5));
  EXPECT_EQ(under(resources, "excludeGPU(0)").of(kCpu, 0).cpus(), 1);
  EXPECT_EQ(gpus("includeGPU(all)"), std::pair(1.0, 0.5));
  EXPECT_EQ(gpus("excludeGPU(all); includeGPU(0)"), std::pair(1.0, 0.0));
  EXPECT_EQ(gpus("setThrottle(all, 50); setGPUThrottle(0, 75)"), std::pair(0.75, 0.25));
  EXPECT_EQ(gpus("numthreads = 0"), std::pair(1.0, 0.5));
  EXPECT_EQ(gpus("setGPUThrottle(all, 100); pause()"), std::pair(0.0, 0.0));
}

TEST(Allocation, a_task_that_loses_its_only_gpu_shares_what_is_left) {
  const ResourcesByTask resources = {{0, on_gpu(0, 1)}, {1, on_cpus(4)}};
  EXPECT_EQ(under(resources, "").of(kCpu, 0).cpus(), 0);
  const Allocation allocation = under(resources, "excludeGPU(0)");
  EXPECT_TRUE(allocation.of(0).empty());
  EXPECT_EQ(allocation.of(kCpu, 0).cpus(), 2);
  EXPECT_EQ(allocation.of(kCpu, 1).cpus(), 2);
  EXPECT_FALSE(under(resources, "setGPUThrottle(0, 0)").gives_time_to(0))
      << "a throttle is not made up for";
  EXPECT_FALSE(under({{0, on_gpu(0, 1)}}, "excludeGPU(0)").gives_time_to(0));
}

TEST(Allocation, only_unthrottled_devices_are_lent_and_only_to_apps_that_can_use_them) {
  const ResourcesByTask resources = {{0, on_gpu(0, 1)}, {1, on_cpus(1)}, {2, {"primes", 1}}};
  EXPECT_TRUE(under(resources, "").of(0, 1).guest);
  EXPECT_TRUE(under(resources, "").of(kCpu, 0).guest);
  EXPECT_FALSE(under(resources, "").of(0, 2).may_work());
  EXPECT_FALSE(under(resources, "setGPUThrottle(0, 50)").of(0, 1).may_work());
}

TEST(Allocation, pooled_tasks_trade_so_that_each_is_faster_than_on_its_own_grant) {
  ResourcesByTask resources = {{0, on_gpu(0, 1)}, {1, on_cpus(16)}};
  const Allocation probing = under(resources, "placement = pooled");
  EXPECT_GT(probing.of(0, 1).cpus(), 0);
  EXPECT_GT(probing.of(kCpu, 0).cpus(), 0);

  // The GPU is worth 10 cores to the task that has it, and 40 to the other.
  resources[0].speeds = {{kCpu, 1}, {0, 10}};
  resources[1].speeds = {{kCpu, 2}, {0, 80}};
  const auto speed = [&resources](const char* rules, TaskId id) {
    double sum = 0;
    for (const auto& [device, one] : resources[id].speeds)
      sum += under(resources, rules).of(device, id).cpus() * one;
    return sum;
  };
  EXPECT_EQ(speed("", 0), 10);
  EXPECT_EQ(speed("", 1), 32);
  EXPECT_DOUBLE_EQ(speed("placement = pooled", 0), 18);
  EXPECT_DOUBLE_EQ(speed("placement = pooled", 1), 64);
}

}  // namespace
}  // namespace ebbwork::dispatcher
