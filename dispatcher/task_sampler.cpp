#include "dispatcher/task_sampler.h"

#include <algorithm>

namespace ebbwork::dispatcher {
namespace {

using Degree = protocol::LimitState::Degree;

// The first rule that takes something from the task; nothing if there is none.
std::optional<rules::Origin> throttling_rule(const TaskResources& task, const rules::Limits& limits,
                                             double pool) {
  for (const auto& [number, share] : task.gpus) {
    const rules::GpuLimits& gpu = limits.of_gpu(number);
    if (gpu.excluded.value) return gpu.excluded.origin;
    if (gpu.throttle_percent.value.value_or(100) < 100) return gpu.throttle_percent.origin;
  }
  const rules::Limit<double>& throttle = limits.of_app(task.app).throttle_percent;
  if (throttle.value < 100) return throttle.origin;
  const double cpus = std::max(pool, limits.machine.working_cpus);
  if (limits.threads.value.value_or(cpus) < cpus) return limits.threads.origin;
  return limits.cores.value != rules::Cores::kAll ? limits.cores.origin : std::nullopt;
}

// The part of its grant that the task may use.
double allowed_share(TaskId id, const TaskResources& task, const Allocation& allocation) {
  double granted = task.cpus;
  double allowed = 0;
  for (const auto& [number, share] : task.gpus) granted += share;
  for (const auto& [device, shares] : allocation.devices)
    allowed += allocation.of(device, id).cpus();
  return granted > 0 ? std::min(allowed / granted, 1.0) : 0;
}

void set_state(history::TaskSample& task, history::State state, double share,
               std::string_view rule = {}) {
  task.activity.state = state;
  task.activity.rule = history::rule_name(rule);
  task.share = share;
}

}  // namespace

void TaskSampler::follow(TaskId id, const rules::App& app, const protocol::LimitState& limit_state,
                         const protocol::Progress& progress, bool has_ended) {
  const auto [entry, is_new] = tasks_.try_emplace(id);
  Followed& task = entry->second;
  if (is_new) {
    task.last.activity.app = {project_, app.boinc_name.empty() ? app.name : app.boinc_name};
    next_sample_ = {};
  }
  // A stub gives up its grant before it leaves, and its state then no longer says why.
  if (task.limit_state.degree <= Degree::kStopped) task.limit_state = limit_state;
  task.cpu_time = Seconds(progress.cpu_s);
  task.last.has_finished = has_ended && progress.fraction == 1;
}

bool TaskSampler::is_due(const ResourcesByTask& resources, Instant time) const {
  return time >= next_wake() || resources.size() != tasks_.size();
}

std::vector<history::TaskSample> TaskSampler::sample(const ResourcesByTask& resources,
                                                     const rules::Limits& limits,
                                                     const Allocation& allocation, Instant time) {
  using enum history::State;
  next_sample_ = time + history::kSampleInterval;
  const double pool = pool_of(resources);
  std::vector<history::TaskSample> samples;
  for (auto& [id, followed] : tasks_) {
    history::TaskSample& task = followed.last;
    const protocol::LimitState& state = followed.limit_state;
    const auto present = resources.find(id);
    task.cpu_time = followed.cpu_time - std::exchange(followed.sampled_cpu_time, followed.cpu_time);
    task.is_gone = present == resources.end();
    if (state.degree >= Degree::kStopped) {
      set_state(task, kPaused, 0, state.rule);
      if (task.is_gone && state.degree > Degree::kStopped)
        task.away_for = Seconds(state.return_after_s);
    } else if (!task.is_gone) {
      // The governor may be throttling the task by way of the client's suspensions.
      const bool is_suspended = !present->second.running() && limits.machine.cpu_time == 1;
      const std::optional<rules::Origin> rule = throttling_rule(present->second, limits, pool);
      if (rule && !is_suspended) {
        set_state(task, kThrottled, allowed_share(id, present->second, allocation),
                  rule->describe());
      } else {
        set_state(task, present->second.running() ? kRunning : kSuspended, 1);
      }
    }
    samples.push_back(task);
  }
  std::erase_if(tasks_, [](const auto& entry) { return entry.second.last.is_gone; });
  return samples;
}

}  // namespace ebbwork::dispatcher
