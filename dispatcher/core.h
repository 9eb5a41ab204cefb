#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "dispatcher/gpu/gpu_monitor.h"
#include "dispatcher/limit_states.h"
#include "dispatcher/scheduler.h"

namespace ebbwork::dispatcher {

// A stopped task may not work on any device just now.
enum class TaskState : std::uint8_t { kRunning, kStopped, kEnded };

// The dispatcher's policy: which worker does which work item of which task, and when. It has no
// threads or sockets and is told the time, so the simulator drives it just as the Server does.
//
// Each round of its driver is advance(), then finish() for the work items that have come back, then
// update(), and then next_work() for each free worker.
class Core {
public:
  struct Device {
    Scheduler scheduler = Scheduler();
    std::optional<GpuMonitor> monitor = std::nullopt;  // nothing for the CPUs
    std::multiset<TaskId> host_work = {};  // the tasks of its work items other than slices
  };

  // The GPUs come before the CPUs, so that they get the first choice of work.
  using Devices = std::map<DeviceId, Device, std::greater<>>;

  Core() { devices_[kCpu]; }

  // Adds a GPU unless it is there already, and returns its monitor.
  GpuMonitor& add_gpu(DeviceId number, const GpuMonitor::ExecutorFactory& start);

  void advance(Instant time);

  // Shares the devices out, and starts or stops the GPUs' executors. `tasks` are those that have
  // started and not ended. Unless `limits_are_final`, no job opens and no LimitState changes.
  void update(Tasks tasks, ResourcesByTask resources, const rules::Limits& limits,
              bool limits_are_final = true);

  // Finds work for a free worker of that device, whose previous task was `last`. When the turn has
  // ended, the caller tells the device's scheduler, which also gives out any further turns for the
  // same work item.
  std::optional<std::pair<Turn, WorkItem>> next_work(DeviceId device, TaskId last);
  void finish(WorkItem item);

  // The time at which the next round is due, if nothing happens before it.
  [[nodiscard]] Instant next_wake() const;

  [[nodiscard]] Devices& devices() { return devices_; }
  [[nodiscard]] const Allocation& allocation() const { return allocation_; }
  [[nodiscard]] const rules::Limits& limits() const { return limits_; }
  [[nodiscard]] const LimitStates& limit_states() const { return limit_states_; }
  [[nodiscard]] TaskState state_of(TaskId task) const;

private:
  void add_speeds(ResourcesByTask& resources);

  Instant time_;
  Devices devices_;
  Tasks tasks_;
  bool may_open_jobs_ = false;
  std::size_t most_ahead_ = 0;

  // The allocation in force, and what it was made from.
  ResourcesByTask resources_;
  rules::Limits limits_;
  Allocation allocation_;

  LimitStates limit_states_;
  Instant next_placement_;
  Instant next_update_ = kNever;
};

}  // namespace ebbwork::dispatcher
