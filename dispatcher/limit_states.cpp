#include "dispatcher/limit_states.h"

#include <algorithm>

namespace ebbwork::dispatcher {
namespace {

// The rule that leaves a task no time on any device; null if there is none.
const rules::Origin* stopper_of(TaskId id, const TaskResources& task, const rules::Limits& limits,
                                const Allocation& allocation) {
  const rules::AppLimits& app = limits.of_app(task.app);
  if (!task.holds_gpu || app.paused.value) return limits.stopper_of(task.app);
  if (task.gpus.empty() || allocation.gives_time_to(id)) return nullptr;
  const rules::GpuLimits& gpu = limits.of_gpu(task.gpus.begin()->first);
  const std::optional<rules::Origin>& throttle =
      gpu.throttle_percent.value ? gpu.throttle_percent.origin : app.throttle_percent.origin;
  const std::optional<rules::Origin>& origin = gpu.excluded.value ? gpu.excluded.origin : throttle;
  return origin ? &*origin : nullptr;
}

bool awaits_gpu_list(const ResourcesByTask::value_type& entry) {
  return entry.second.holds_gpu && !entry.second.gpus_listed;
}

bool is_slowed(TaskId id, const TaskResources& task, const Allocation& allocation) {
  const auto short_of = [&](DeviceId device, double share) {
    return allocation.of(device, id).cpus() < share - kRoundingCpus;
  };
  return short_of(kCpu, task.cpus) || (task.holds_gpu && task.gpus.empty()) ||
         std::ranges::any_of(task.gpus,
                             [&](const auto& gpu) { return short_of(gpu.first, gpu.second); });
}

}  // namespace

Instant LimitStates::update(const ResourcesByTask& resources, const rules::Limits& limits,
                            const Allocation& allocation, Instant time) {
  std::set<TaskId> stopped;
  for (const auto& [id, task] : resources) {
    if (task.holds_gpu && stopper_of(id, task, limits, allocation) != nullptr) stopped.insert(id);
  }
  // Until its GPU is known, a task that has come back would seem to be free to work, and would lose
  // the time that it has waited.
  std::optional<ResourcesByTask> known;
  if (std::ranges::any_of(resources, awaits_gpu_list))
    std::erase_if(known.emplace(resources), awaits_gpu_list);
  starvation_.update(known ? *known : resources, limits, time, stopped);

  states_.clear();
  for (const auto& [id, task] : resources) states_[id] = state_of(id, task, limits, allocation);
  return starvation_.next_wake();
}

protocol::LimitState LimitStates::state_of(TaskId id, const TaskResources& task,
                                           const rules::Limits& limits,
                                           const Allocation& allocation) const {
  using enum protocol::LimitState::Degree;
  if (const rules::Origin* rule = stopper_of(id, task, limits, allocation)) {
    const std::optional<Starvation::HandBack> due = starvation_.hand_back(id);
    if (!due) return {kStopped, rule->describe()};
    return {kStarved, rule->describe(), due->return_after.count(), due->waited.count()};
  }
  if (task.holds_gpu && !task.gpus_listed) return {};
  if (task.outage && !allocation.gives_time_to(id)) {
    return {task.outage->return_after ? kStranded : kStopped, task.outage->reason,
            task.outage->return_after.value_or(Seconds()).count()};
  }
  return {is_slowed(id, task, allocation) || limits.cores.value != rules::Cores::kAll ? kSlowed
                                                                                      : kNone};
}

}  // namespace ebbwork::dispatcher
