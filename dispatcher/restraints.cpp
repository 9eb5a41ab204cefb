#include "dispatcher/restraints.h"

namespace ebbwork::dispatcher {
namespace {

// The rule that leaves a task no time on any device; null if there is none.
const rules::Origin* stopper_of(TaskId id, const Restraints::Situation& situation) {
  const Stake& stake = situation.stakes.at(id);
  const rules::Limits& limits = situation.limits;
  const rules::AppLimits& app = limits.of_app(stake.app);
  if (!stake.holds_gpu || app.paused.value) return limits.stopper_of(stake.app);
  if (stake.gpus.empty() || situation.allotment.gives_time_to(id)) return nullptr;
  const rules::GpuLimits& gpu = limits.of_gpu(stake.gpus.begin()->first);
  const std::optional<rules::Origin>& throttle =
      gpu.throttle_percent.value ? gpu.throttle_percent.origin : app.throttle_percent.origin;
  const std::optional<rules::Origin>& origin = gpu.excluded.value ? gpu.excluded.origin : throttle;
  return origin ? &*origin : nullptr;
}

bool holds_gpu(const Stakes::value_type& entry) {
  return entry.second.holds_gpu;
}

bool is_slowed(TaskId id, const Stake& stake, const Allotment& allotment) {
  const auto short_of = [&](DeviceId device, double share) {
    return allotment.of(device, id).cpus() < share - kRoundingCpus;
  };
  return short_of(kCpu, stake.cpus) || (stake.holds_gpu && stake.gpus.empty()) ||
         std::ranges::any_of(stake.gpus,
                             [&](const auto& gpu) { return short_of(gpu.first, gpu.second); });
}

}  // namespace

Instant Restraints::update(const Situation& situation, Instant time) {
  std::set<TaskId> stopped;
  for (const auto& [id, stake] : situation.stakes) {
    if (stake.holds_gpu && stopper_of(id, situation) != nullptr) stopped.insert(id);
  }
  // A task that comes back would seem to be free to work, and lose the time that it has waited.
  std::optional<Stakes> without_gpus;
  if (!situation.fleet.knows_the_gpus() && std::ranges::any_of(situation.stakes, holds_gpu)) {
    std::erase_if(without_gpus.emplace(situation.stakes), holds_gpu);
  }
  starvation_.update(without_gpus ? *without_gpus : situation.stakes, situation.limits, time,
                     stopped);
  return starvation_.next_wake();
}

protocol::Restraint Restraints::of(TaskId task, const protocol::Grant& grant,
                                   const Situation& situation) const {
  using enum protocol::Restraint::Degree;
  const Stake& stake = situation.stakes.at(task);
  if (const rules::Origin* rule = stopper_of(task, situation)) {
    const std::optional<Starvation::HandBack> due = starvation_.hand_back(task);
    if (!due) return {kStopped, rule->describe()};
    return {kStarved, rule->describe(), due->return_after.count(), due->waited.count()};
  }
  if (stake.holds_gpu && !situation.fleet.knows_the_gpus()) return {};
  if (stake.holds_gpu && !situation.allotment.gives_time_to(task)) {
    if (const std::optional<Fleet::Outage> outage =
            situation.fleet.outage_of(task, grant, stake.needs_doubles)) {
      if (!outage->return_after) return {kStopped, outage->reason};
      return {kStranded, outage->reason, outage->return_after->count()};
    }
  }
  return {is_slowed(task, stake, situation.allotment) ? kSlowed : kNone};
}

}  // namespace ebbwork::dispatcher
