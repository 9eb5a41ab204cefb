#include "dispatcher/gpu/gpu_executor.h"

#include <algorithm>

namespace ebbwork::dispatcher {
namespace {

// For slices that have become overdue.
constexpr Seconds kLookInterval{0.25};

}  // namespace

GpuExecutor::GpuExecutor(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir,
                         std::shared_ptr<Planning> planning)
    : monitor_(number, std::move(device), std::move(program), std::move(state_dir)),
      pool_(scheduler_, std::move(planning), WorkerPool::Role::kFeeders) {}

std::optional<std::string> GpuExecutor::why_unfit(TaskId task, bool needs_doubles) const {
  if (needs_doubles && !device().has_doubles()) return device().lack_of_doubles();
  return monitor_.why_unsupported(task);
}

std::vector<WorkItem> GpuExecutor::collect() {
  scheduler_.advance(now());
  return pool_.collect();
}

Instant GpuExecutor::employ(const Work& work) {
  const bool was_backing_off = is_backing_off();
  monitor_.update(scheduler_.workers() > 0, work.tasks, now());
  const Instant wake = employ_feeders(work);
  // The allocation has yet to hear of a change.
  if (is_backing_off() != was_backing_off) return now();
  if (monitor_.process()) return std::min(wake, now() + kLookInterval);
  return is_backing_off() ? std::min(wake, monitor_.backoff().until()) : wake;
}

// The fraction of a CPU that comes with a GPU pays for one work item on the host at a time, and not
// for those of guests. A GPU that has failed lately takes no guests, as their jobs may be the
// cause.
Instant GpuExecutor::employ_feeders(const Work& work) {
  const std::shared_ptr<gpu::Process>& process = monitor_.process();
  const std::optional<TaskId> due =
      process ? monitor_.due_for_a_check(work.tasks, work.most_ahead, now()) : std::nullopt;
  const auto scope_for = [this](TaskId id) {
    return pool_.has_host_work_item() || scheduler_.share_of(id).guest ? Task::Scope::kSlices
                                                                       : Task::Scope::kAll;
  };
  const auto has_work = [&](TaskId id) {
    if (!process || !work.may_start(id)) return false;
    if (scheduler_.share_of(id).guest && !monitor_.backoff().is_forgiven(now())) return false;
    return (due && !pool_.has_host_work_item()) ||
           work.tasks.at(id)->has_work(work.most_ahead, number(), scope_for(id));
  };
  // A check goes in anyone's turn, since its own task may not have one for long.
  const auto take_work_item = [&](const Turn& turn) {
    const bool checks = due && !pool_.has_host_work_item();
    if (checks) monitor_.begin_check(*due, now());
    WorkItem work_item = checks ? work.tasks.at(*due)->take_spot_check()
                                : work.tasks.at(turn.task)->take_work_item(turn.length, number(),
                                                                           scope_for(turn.task));
    if (!std::holds_alternative<OpenJob>(work_item.work)) work_item.gpu = process;
    return work_item;
  };
  // A feeder that waits for a core leaves the GPU idle.
  return pool_.employ(std::max(work.priority, rules::Priority::kLow),
                      {has_work, take_work_item, work.state_of});
}

}  // namespace ebbwork::dispatcher
