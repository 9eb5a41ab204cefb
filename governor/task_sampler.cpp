#include "governor/task_sampler.h"

#include <map>

namespace ebbwork::governor {
namespace {

history::Activity activity_of(const ClientTask& task, history::State state,
                              const std::optional<rules::Origin>& rule = std::nullopt) {
  return {{task.facts->app.project, task.facts->app.name},
          state,
          rule ? history::rule_name(rule->describe()) : ""};
}

history::TaskSample sample_of(const LimitedTask& limited, const ClientLink::Report& report) {
  using enum history::State;
  const ClientTask& task = *limited.task;
  const TaskLimit& limit = limited.limit;
  const auto suspension_is = [&](Suspension suspension) {
    return report.all_work == suspension || (task.facts->uses_gpu && report.gpu_work == suspension);
  };
  if (limit.share == 0 && !suspension_is(Suspension::kOverridden))
    return {activity_of(task, kPaused, limit.rule), 0};
  const bool is_executing = task.state == ClientTask::State::kExecuting;
  if (limit.share > 0 && limit.share < 1 && (is_executing || suspension_is(Suspension::kInForce)))
    return {activity_of(task, kThrottled, limit.rule), limit.share};
  return {activity_of(task, is_executing ? kRunning : kSuspended)};
}

}  // namespace

std::vector<history::TaskSample> TaskSampler::sample(const ClientLink::Report& report,
                                                     const Plan& plan) {
  const ClientLink::Report before = std::exchange(last_, report);
  for (const ClientTask& task : report.tasks) {
    if (!task.facts->is_ebbworks) continue;
    Instant& until = left_to_dispatcher_until_[task.facts->app];
    if (task.state != ClientTask::State::kWithoutProcess) until = std::max(until, report.time);
    if (task.is_postponed) until = report.time + history::kClientsDelay;
  }
  std::map<std::string_view, const ClientTask*> earlier;
  for (const ClientTask& task : before.tasks) earlier[task.id] = &task;

  std::vector<history::TaskSample> samples;
  for (const LimitedTask& limited : plan.tasks) {
    const ClientTask& task = *limited.task;
    if (task.facts->is_ebbworks && report.time <= left_to_dispatcher_until_[task.facts->app])
      continue;
    samples.push_back(sample_of(limited, report));
    // A task that starts again goes back to the CPU time of its checkpoint.
    if (const auto last = earlier.find(task.id); last != earlier.end() && !task.facts->is_ebbworks)
      samples.back().cpu_time = std::max(task.cpu_time - last->second->cpu_time, Seconds());
  }

  // A task loses its slot when it ends. The client does not say there how it has ended.
  for (const ClientTask& task : report.tasks) earlier.erase(task.id);
  for (const auto& [id, task] : earlier) {
    if (!report.connected || task->facts->is_ebbworks ||
        task->state != ClientTask::State::kExecuting)
      continue;
    samples.push_back({.activity = activity_of(*task, history::State::kRunning),
                       .is_gone = true,
                       .has_finished = true});
  }
  return samples;
}

}  // namespace ebbwork::governor
