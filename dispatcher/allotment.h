// How much of the pool each task may use under the limits. Rules only lower.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "ebbwork/base/clock.h"
#include "ebbwork/rules/limits.h"
#include "ebbwork/sdk/job.h"

namespace ebbwork::dispatcher {

using TaskId = std::uint64_t;

// What a task brings to the pool.
struct Stake {
  std::string app;
  double cpus = 0;                        // 0 while it is suspended
  std::optional<int> gpu = std::nullopt;  // by the number that rules use
  double gpu_share = 0;
  std::uint64_t memory_bound = 0;                          // 0 for none
  std::optional<sdk::Footprint> footprint = std::nullopt;  // known once its job is open
  std::uint64_t identity = 0;                              // the same in each run of the task
  Seconds waited{};  // before it handed its grant back, if its last run ended so
};

using Stakes = std::map<TaskId, Stake>;

struct Allowance {
  double threads = 0;   // its part of all the threads
  double throttle = 0;  // the share of the time that they may work, from 0 to 1
  double gpu = 0;       // the share of its GPU's time

  [[nodiscard]] double cpus() const { return threads * throttle; }
};

// A limit on threads, or on memory, takes the same share from every task. What a rule takes from
// one app goes to no other.
std::map<TaskId, Allowance> allot(const Stakes& stakes, const rules::Limits& limits);

double pool_of(const Stakes& stakes);

// 1.5 threads need two workers.
std::size_t workers_for(double threads);

// The memory of a dispatcher that has only this job and one worker.
std::uint64_t least_memory_for(const sdk::Footprint& footprint);

// Ten grants of 0.1 may add up to a hair over one CPU.
inline constexpr double kRoundingCpus = 1e-6;

}  // namespace ebbwork::dispatcher
