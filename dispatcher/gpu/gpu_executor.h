#pragma once

#include <functional>
#include <memory>

#include "dispatcher/gpu/monitor.h"
#include "dispatcher/task.h"
#include "dispatcher/worker_pool.h"

namespace ebbwork::dispatcher {

// What the serving thread has on offer in one round.
struct Work {
  Tasks tasks = {};
  std::size_t most_ahead = 0;
  std::function<bool(TaskId)> may_start = {};  // false while its job is not to be opened yet
  rules::Priority priority = rules::Priority::kIdle;
  std::function<WorkerPool::TaskState(TaskId)> state_of = [](TaskId) {
    return WorkerPool::TaskState::kStopped;
  };
};

// One GPU: its process, the feeders that hand it slices, and whose turn it is. The process runs
// only while some task has an share here.
class GpuExecutor {
public:
  GpuExecutor(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir,
              std::shared_ptr<Planning> planning);

  [[nodiscard]] const device::Gpu& device() const { return monitor_.device(); }
  [[nodiscard]] DeviceId number() const { return monitor_.number(); }

  // Why the device cannot run the task's job; nothing if it can, for all that is known.
  [[nodiscard]] std::optional<std::string> why_unfit(TaskId task, bool needs_doubles) const;

  // Readable when a turn has ended.
  [[nodiscard]] int fd() const { return pool_.fd(); }
  std::vector<WorkItem> collect();

  // Of any worker's work item, before its task has it.
  void review(const WorkItem& work_item, const Tasks& tasks) {
    monitor_.review(work_item, tasks, now());
  }

  // For its next process.
  void set_device(device::Gpu device) { monitor_.set_device(std::move(device)); }
  void set_shares(const Shares& shares) { scheduler_.update(shares); }
  // Returns when to call again at the latest.
  Instant employ(const Work& work);

  [[nodiscard]] std::size_t feeders() const { return pool_.size(); }
  [[nodiscard]] bool has_runaway() const { return pool_.has_runaway(); }
  [[nodiscard]] bool is_backing_off() const { return monitor_.is_backing_off(); }
  [[nodiscard]] bool keeps_failing() const { return monitor_.keeps_failing(); }
  [[nodiscard]] protocol::GpuStatus status() const { return monitor_.status(now()); }

private:
  Instant employ_feeders(const Work& work);

  GpuMonitor monitor_;
  // One feeder more than there are lanes, to commit or to stand ready.
  Scheduler scheduler_ = Scheduler::for_gpu(gpu::kLanes + 1);
  WorkerPool pool_;
};

}  // namespace ebbwork::dispatcher
