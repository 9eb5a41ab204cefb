// Works out how much of the pool each task may use under the limits. A rule can only lower that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "rules/limits.h"
#include "src/platform/clock.h"
#include "src/sdk/job.h"

namespace ebbwork::dispatcher {

using TaskId = std::uint64_t;

// A GPU, by the number that rules use, or all the CPUs together.
using DeviceId = int;
inline constexpr DeviceId kCpu = -1;

// What a task adds to the pool, and what it needs. It adds nothing while it is suspended.
struct TaskResources {
  std::string app;
  double cpus = 0;                       // those that may run slices
  std::map<DeviceId, double> gpus = {};  // its shares of the GPUs that work
  bool holds_gpu = false;                // it was granted one, even if that does not work
  bool uses_gpus = false;                // its app can run on GPUs
  bool needs_doubles = false;
  std::set<DeviceId> unfit_gpus = {};  // those that cannot run its job

  std::uint64_t memory_bound = 0;                          // 0 for none
  std::optional<sdk::Footprint> footprint = std::nullopt;  // known once its job is open
  std::uint64_t identity = 0;                              // the same in each run of the task
  Seconds waited{};  // how long it had been stopped when it last handed its grant back

  // The task's speed on one core or on a whole GPU, in its job's own unit of cost per second. It is
  // given only under pooled placement, and only for devices on which it was measured lately.
  std::map<DeviceId, double> speeds = {};

  // Why one of its GPUs does no work, if the rules are not the reason.
  struct Outage {
    std::string reason;
    std::optional<Seconds> return_after;  // nothing if the GPU is worth waiting for

    bool operator==(const Outage&) const = default;
  };
  std::optional<Outage> outage = std::nullopt;
  bool gpus_listed = false;  // until the drivers have answered, `gpus` is empty

  [[nodiscard]] bool running() const { return cpus > 0 || holds_gpu; }

  bool operator==(const TaskResources&) const = default;
};

using ResourcesByTask = std::map<TaskId, TaskResources>;

// A task's part of one device.
struct Share {
  double threads = 0;   // a number of threads; a whole GPU is 1
  double throttle = 0;  // the share of the time that they may work, from 0 to 1
  std::string app = {};
  bool guest = false;  // it has no share, but may use what the others cannot

  [[nodiscard]] double cpus() const { return threads * throttle; }
  [[nodiscard]] bool may_work() const { return cpus() > 0 || guest; }
};

using Shares = std::map<TaskId, Share>;

struct Allocation {
  std::map<DeviceId, Shares> devices;

  [[nodiscard]] const Shares& of(DeviceId device) const;
  [[nodiscard]] Share of(DeviceId device, TaskId task) const;
  [[nodiscard]] bool gives_time_to(TaskId task) const;
};

// Shares the pool out among the tasks. A limit on threads or on memory takes the same proportion
// from every task. What a rule takes from one app is not given to another. A task whose only GPU is
// excluded or has failed gets a share of the rest of the pool.
Allocation allocate(const ResourcesByTask& resources, const rules::Limits& limits);

double pool_of(const ResourcesByTask& resources);

// Rounds up: 1.5 threads need two workers.
std::size_t workers_for(double threads);

// The memory of a dispatcher that has only this job and one worker.
std::uint64_t least_memory_for(const sdk::Footprint& footprint);

// The allowed rounding error. Ten grants of 0.1 may add up to slightly more than one CPU.
inline constexpr double kRoundingCpus = 1e-6;

}  // namespace ebbwork::dispatcher
