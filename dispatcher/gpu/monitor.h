#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "dispatcher/gpu/backoff.h"
#include "dispatcher/gpu/check_clock.h"
#include "dispatcher/task.h"

namespace ebbwork::dispatcher {

// Starts and stops one GPU's process, and decides from its spot checks and faults which of its
// slices may be committed and when it may run again. It is told the time, and knows no feeder.
class GpuMonitor {
public:
  GpuMonitor(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir);

  [[nodiscard]] DeviceId number() const { return number_; }
  [[nodiscard]] const device::Gpu& device() const { return device_; }
  // For its next process.
  void set_device(device::Gpu device) { device_ = std::move(device); }

  // The process runs while the GPU is in use and not backing off.
  void update(bool in_use, const Tasks& tasks, Instant time);
  // Null while there is none.
  [[nodiscard]] const std::shared_ptr<gpu::Process>& process() const { return process_; }

  // The task on whose job to run a spot check now, if any. The tasks take turns.
  [[nodiscard]] std::optional<TaskId> due_for_a_check(const Tasks& tasks, std::size_t most_ahead,
                                                      Instant time) const;
  void begin_check(TaskId task, Instant time);

  // Of any worker's work item, before its task has it.
  void review(const WorkItem& work_item, const Tasks& tasks, Instant time);

  // Why the device has turned out to be unable to run the task's job, if it has.
  [[nodiscard]] std::optional<std::string> why_unsupported(TaskId task) const;

  [[nodiscard]] const Backoff& backoff() const { return backoff_; }
  [[nodiscard]] bool is_backing_off() const { return backing_off_; }
  [[nodiscard]] bool keeps_failing() const { return backing_off_ && backoff_.keeps_failing(); }
  [[nodiscard]] protocol::GpuStatus status(Instant time) const;

private:
  void start(const Tasks& tasks, Instant time);
  void stop(const Tasks& tasks);
  void fail(const gpu::ErrorReply& error_reply, const Tasks& tasks, Instant time);
  void reject_job(TaskId task, const std::string& reason, const Tasks& tasks);
  void catch_out(const std::string& reason, const Tasks& tasks, Instant time);

  DeviceId number_;
  device::Gpu device_;
  fs::path program_;
  fs::path state_dir_;
  std::shared_ptr<gpu::Process> process_;

  Backoff backoff_;
  bool backing_off_ = false;
  std::string last_fault_;
  std::map<TaskId, std::string> unsupported_;  // with the reason

  CheckClock checks_;
  TaskId last_checked_ = 0;
  bool caught_out_ = false;  // with a wrong answer
};

}  // namespace ebbwork::dispatcher
