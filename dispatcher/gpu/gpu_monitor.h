#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "dispatcher/gpu/backoff.h"
#include "dispatcher/gpu/spot_check_schedule.h"
#include "dispatcher/task.h"
#include "src/base/lookup.h"

namespace ebbwork::dispatcher {

// Starts and stops one GPU's executor. From the GPU's spot checks and failures, it decides which of
// its slices may be committed and when it may run again. It is told the time, and knows no thread.
class GpuMonitor {
public:
  // It may throw Error, which counts as a failure of the GPU.
  using ExecutorFactory = std::function<std::shared_ptr<Executor>()>;

  GpuMonitor(DeviceId number, ExecutorFactory start) : number_(number), start_(std::move(start)) {}

  // There is an executor while the GPU is in use and not backing off. This returns when to call
  // again at the latest.
  Instant update(bool in_use, const Tasks& tasks, Instant time);
  [[nodiscard]] const std::shared_ptr<Executor>& executor() const { return executor_; }

  // The task on whose job to run a spot check now, if any. The tasks take turns.
  [[nodiscard]] std::optional<TaskId> due_for_a_check(const Tasks& tasks, std::size_t most_ahead,
                                                      Instant time) const;
  void begin_check(TaskId task, Instant time);

  // Updates the state of the GPU from a work item that any worker has finished. Call it before the
  // item goes back to its task.
  void review(const WorkItem& item, const Tasks& tasks, Instant time);

  // Why the device has turned out to be unable to run the task's job, if it has.
  [[nodiscard]] std::optional<std::string> why_unsupported(TaskId task) const {
    return lookup(unsupported_, task);
  }

  [[nodiscard]] const Backoff& backoff() const { return backoff_; }
  [[nodiscard]] bool is_backing_off() const { return backing_off_; }
  [[nodiscard]] bool keeps_failing() const { return backing_off_ && backoff_.keeps_failing(); }
  // The caller fills in the GPU's name.
  [[nodiscard]] protocol::GpuStatus status(Instant time) const;

private:
  void stop(const Tasks& tasks);
  void fail(const gpu::ErrorReply& error, const Tasks& tasks, Instant time);
  void reject_job(TaskId task, const std::string& reason, const Tasks& tasks);
  void note_wrong_output(const std::string& reason, const Tasks& tasks, Instant time);

  DeviceId number_;
  ExecutorFactory start_;
  std::shared_ptr<Executor> executor_;

  Backoff backoff_;
  bool backing_off_ = false;
  std::string last_fault_;
  std::map<TaskId, std::string> unsupported_;  // with the reason

  SpotCheckSchedule checks_;
  TaskId last_checked_ = 0;
  bool was_wrong_ = false;
};

}  // namespace ebbwork::dispatcher
