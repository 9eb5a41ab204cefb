#include "dispatcher/limit_states.h"

namespace ebbwork::dispatcher {
namespace {

// The rule that leaves a task no time on any device; null if there is none.
const rules::Origin* stopper_of(TaskId id, const LimitStates::Situation& situation) {
  const TaskResources& held = situation.resources.at(id);
  const rules::Limits& limits = situation.limits;
  const rules::AppLimits& app = limits.of_app(held.app);
  if (!held.holds_gpu || app.paused.value) return limits.stopper_of(held.app);
  if (held.gpus.empty() || situation.allocation.gives_time_to(id)) return nullptr;
  const rules::GpuLimits& gpu = limits.of_gpu(held.gpus.begin()->first);
  const std::optional<rules::Origin>& throttle =
      gpu.throttle_percent.value ? gpu.throttle_percent.origin : app.throttle_percent.origin;
  const std::optional<rules::Origin>& origin = gpu.excluded.value ? gpu.excluded.origin : throttle;
  return origin ? &*origin : nullptr;
}

bool holds_gpu(const ResourcesByTask::value_type& entry) {
  return entry.second.holds_gpu;
}

bool is_slowed(TaskId id, const TaskResources& held, const Allocation& allocation) {
  const auto short_of = [&](DeviceId device, double share) {
    return allocation.of(device, id).cpus() < share - kRoundingCpus;
  };
  return short_of(kCpu, held.cpus) || (held.holds_gpu && held.gpus.empty()) ||
         std::ranges::any_of(held.gpus,
                             [&](const auto& gpu) { return short_of(gpu.first, gpu.second); });
}

}  // namespace

Instant LimitStates::update(const Situation& situation, Instant time) {
  std::set<TaskId> stopped;
  for (const auto& [id, held] : situation.resources) {
    if (held.holds_gpu && stopper_of(id, situation) != nullptr) stopped.insert(id);
  }
  // A task that comes back would seem to be free to work, and lose the time that it has waited.
  std::optional<ResourcesByTask> without_gpus;
  if (!situation.gpus.knows_the_gpus() && std::ranges::any_of(situation.resources, holds_gpu)) {
    std::erase_if(without_gpus.emplace(situation.resources), holds_gpu);
  }
  starvation_.update(without_gpus ? *without_gpus : situation.resources, situation.limits, time,
                     stopped);
  return starvation_.next_wake();
}

protocol::LimitState LimitStates::of(TaskId task, const protocol::Grant& grant,
                                     const Situation& situation) const {
  using enum protocol::LimitState::Degree;
  const TaskResources& held = situation.resources.at(task);
  if (const rules::Origin* rule = stopper_of(task, situation)) {
    const std::optional<Starvation::HandBack> due = starvation_.hand_back(task);
    if (!due) return {kStopped, rule->describe()};
    return {kStarved, rule->describe(), due->return_after.count(), due->waited.count()};
  }
  if (held.holds_gpu && !situation.gpus.knows_the_gpus()) return {};
  if (held.holds_gpu && !situation.allocation.gives_time_to(task)) {
    if (const std::optional<GpuManager::Outage> outage =
            situation.gpus.outage_of(task, grant, held.needs_doubles)) {
      if (!outage->return_after) return {kStopped, outage->reason};
      return {kStranded, outage->reason, outage->return_after->count()};
    }
  }
  return {is_slowed(task, held, situation.allocation) ? kSlowed : kNone};
}

}  // namespace ebbwork::dispatcher
