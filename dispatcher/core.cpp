#include "dispatcher/core.h"

#include <algorithm>

#include "src/base/lookup.h"

namespace ebbwork::dispatcher {
namespace {

// A GPU has one worker more than it has lanes, to commit or to stand ready.
constexpr std::size_t kWorkersPerGpu = gpu::kLanes + 1;

constexpr Seconds kPlacementInterval{1};

}  // namespace

GpuMonitor& Core::add_gpu(DeviceId number, const GpuMonitor::ExecutorFactory& start) {
  Device& device = devices_[number];
  if (device.monitor) return *device.monitor;
  device.scheduler = Scheduler(kWorkersPerGpu, kGpuSliceTime);
  device.scheduler.advance(time_);
  return device.monitor.emplace(number, start);
}

void Core::advance(Instant time) {
  time_ = time;
  for (auto& [id, device] : devices_) device.scheduler.advance(time);
}

void Core::update(Tasks tasks, ResourcesByTask resources, const rules::Limits& limits,
                  bool limits_are_final) {
  tasks_ = std::move(tasks);
  may_open_jobs_ = limits_are_final;
  if (limits.placement.value == rules::Placement::kPooled) add_speeds(resources);
  // Most rounds change nothing.
  if (resources != resources_ || limits != limits_) {
    resources_ = std::move(resources);
    limits_ = limits;
    allocation_ = allocate(resources_, limits_);
    for (auto& [id, device] : devices_) device.scheduler.update(allocation_.of(id));
  }

  next_update_ =
      limits_are_final ? limit_states_.update(resources_, limits_, allocation_, time_) : kNever;
  std::size_t gpu_workers = 0;
  for (auto& [id, device] : devices_) {
    if (!device.monitor) continue;
    gpu_workers += device.scheduler.workers();
    next_update_ = std::min(next_update_,
                            device.monitor->update(device.scheduler.workers() > 0, tasks_, time_));
  }
  most_ahead_ = most_ahead_for(devices_.at(kCpu).scheduler.workers(), gpu_workers);
}

// The speeds change with every slice. They are updated only once a second, so that the allocation
// is not made again in every round.
void Core::add_speeds(ResourcesByTask& resources) {
  const bool renew = time_ >= next_placement_;
  if (renew) next_placement_ = time_ + kPlacementInterval;
  for (auto& [id, task] : resources) {
    const Slicer* const slicer = tasks_.at(id)->slicer();
    if (slicer != nullptr && resources_.contains(id))
      task.speeds = renew ? slicer->speeds(time_) : resources_.at(id).speeds;
  }
}

std::optional<std::pair<Turn, WorkItem>> Core::next_work(DeviceId device, TaskId last) {
  Device& own = devices_.at(device);
  std::optional<GpuMonitor>& gpu = own.monitor;
  if (gpu && !gpu->executor()) return std::nullopt;

  // The fraction of a CPU that comes with a GPU pays for one work item on the host at a time, and
  // never for a guest's. The work item of a stopped task does not count, because its worker may be
  // on hold.
  const bool host_is_free = !gpu || std::ranges::all_of(own.host_work, [this](TaskId id) {
    return state_of(id) == TaskState::kStopped;
  });
  const auto is_gpu_guest = [&](TaskId id) { return gpu && own.scheduler.share_of(id).guest; };
  const auto scope_for = [&](TaskId id) {
    return host_is_free && !is_gpu_guest(id) ? Task::Scope::kAll : Task::Scope::kSlices;
  };

  // A spot check may use any task's turn, since its own task may not get one for a long time.
  const std::optional<TaskId> to_check =
      gpu && host_is_free ? gpu->due_for_a_check(tasks_, most_ahead_, time_) : std::nullopt;
  const std::optional<Turn> turn = own.scheduler.next_turn(last, [&](TaskId id) {
    Task& task = *tasks_.at(id);
    if (!may_open_jobs_ && task.slicer() == nullptr) return false;
    // A GPU that has failed lately takes no guests, as their jobs may be the cause.
    if (is_gpu_guest(id) && !gpu->backoff().has_expired(time_)) return false;
    return to_check || task.has_work(most_ahead_, device, scope_for(id), time_);
  });
  if (!turn) return std::nullopt;

  if (gpu && to_check) gpu->begin_check(*to_check, time_);
  WorkItem item = to_check
                      ? tasks_.at(*to_check)->take_spot_check()
                      : tasks_.at(turn->task)
                            ->take_work_item(turn->length, device, scope_for(turn->task), time_);
  item.device = device;
  if (gpu && !std::holds_alternative<OpenJob>(item.work)) item.executor = gpu->executor();
  if (!std::holds_alternative<RunSlice>(item.work)) own.host_work.insert(item.task);
  return std::pair(*turn, std::move(item));
}

void Core::finish(WorkItem item) {
  if (!std::holds_alternative<RunSlice>(item.work))
    devices_.at(item.device).host_work.extract(item.task);
  for (auto& [id, device] : devices_) {
    if (device.monitor) device.monitor->review(item, tasks_, time_);
  }
  if (const auto task = lookup(tasks_, item.task)) (*task)->absorb(std::move(item), time_);
}

Instant Core::next_wake() const {
  Instant wake = next_update_;
  for (const auto& [id, device] : devices_) wake = std::min(wake, device.scheduler.next_wake());
  return wake;
}

TaskState Core::state_of(TaskId task) const {
  if (!resources_.contains(task)) return TaskState::kEnded;
  return allocation_.gives_time_to(task) ? TaskState::kRunning : TaskState::kStopped;
}

}  // namespace ebbwork::dispatcher
