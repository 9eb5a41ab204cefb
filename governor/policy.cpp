#include "governor/policy.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "src/base/lists.h"

namespace ebbwork::governor {
namespace {

// A task that has to read a message from the client gets at least this share of the time. That is
// so for a while after it has been told to wait, and while the client is silent, as it is when it
// waits for its tasks to quit.
constexpr double kShareToReadMessages = 0.1;
constexpr Seconds kTimeToReadMessages{4};
constexpr Seconds kLongestSilence{4};

// The client takes a task off its GPU while it suspends that work, and takes this long at most to
// put it back.
constexpr Seconds kTimeToReschedule{10};

bool shares_numthreads(const ClientTask& task) {
  return task.is_scheduled && !task.is_suspended_by_user && !task.facts->uses_gpu &&
         !task.facts->has_own_rules && task.facts->is_cpu_intensive;
}

// The client counts the time in which we keep a task suspended. A task is taken to need less than
// three quarters of its limit for all its work. The fraction done counts for only a part, since the
// client makes one up for an app that reports none.
bool is_short_of_time(const ClientTask& task, Seconds limit) {
  return task.elapsed / limit > 1.0 / 4 + std::clamp(task.fraction_done, 0.0, 1.0) / 3;
}

TaskLimit limit_on_gpu(const rules::AppLimits& app, const rules::GpuLimits& gpu) {
  if (gpu.excluded.value) return {0, gpu.excluded.origin};
  if (gpu.throttle_percent.value)
    return {*gpu.throttle_percent.value / 100, gpu.throttle_percent.origin};
  return {app.throttle_percent.value / 100, app.throttle_percent.origin};
}

// The limit that a task of that app has on the task's device. `working_cpus` share numthreads.
TaskLimit limit_of(const TaskFacts& task, const rules::AppLimits& app, const rules::Limits& limits,
                   double working_cpus) {
  const bool is_paused_by_hand = app.paused.origin && app.paused.origin->file.empty();
  if (!task.is_cpu_intensive || (task.has_own_rules && !is_paused_by_hand)) return {};
  if (app.paused.value) return {0, app.paused.origin};
  if (task.gpu) return limit_on_gpu(app, limits.of_gpu(*task.gpu));
  if (task.uses_gpu) {
    // It may be on any of them.
    TaskLimit strictest = limit_on_gpu(app, limits.other_gpus);
    for (const rules::GpuLimits& gpu : limits.gpus) {
      const TaskLimit limit = limit_on_gpu(app, gpu);
      if (limit.share < strictest.share) strictest = limit;
    }
    return strictest;
  }
  const double throttle = app.throttle_percent.value / 100;
  const double threads = limits.threads.value.value_or(HUGE_VAL);
  const double part = threads > 0 ? std::min(threads / working_cpus, 1.0) : 0;
  return {throttle * part, part < throttle ? limits.threads.origin : app.throttle_percent.origin};
}

bool is_on_gpu(const LimitedTask& limited) {
  return limited.task->facts->uses_gpu;
}

double highest_share(const std::vector<LimitedTask>& tasks) {
  double share = 0;
  for (const LimitedTask& one : tasks) share = std::max(share, one.limit.share);
  return share;
}

// The part of the time in which the client may let those tasks run. One that is short of time gets
// at least `least`. It would otherwise hold back the work that the rules allow, perhaps for ever.
double share_through_client(const std::vector<LimitedTask>& tasks, double least) {
  double share = 1;
  for (const auto& [task, limit, others_could_run] : tasks) {
    if (limit.method == Method::kClientOutOfReach) share = std::min(share, limit.share);
    if (limit.method == Method::kClientForTimeLimit) share = std::min(share, least);
  }
  return share;
}

}  // namespace

rules::RuleThread::Pool pool_of(const std::vector<ClientTask>& tasks) {
  double cpus = 0;
  std::set<rules::App> apps = {rules::App()};
  for (const ClientTask& task : tasks) {
    if (shares_numthreads(task)) cpus += task.facts->cpus;
    apps.insert(task.facts->app);
  }
  return {cpus, {apps.begin(), apps.end()}};
}

Plan Policy::decide(const ClientLink::Report& report, const std::set<std::string>& out_of_reach,
                    const rules::Limits& limits, Instant time) {
  update_histories(report.tasks, time);
  Plan plan;
  for (const ClientTask& task : report.tasks) {
    if (!shares_numthreads(task)) continue;
    plan.granted_cpus += task.facts->cpus;
    if (limits.stopper_of(task.facts->app.name, task.facts->app.project) == nullptr)
      plan.machine.working_cpus += task.facts->cpus;
  }

  const std::vector<LimitedTask> all = transformed(report.tasks, [&](const ClientTask& task) {
    const rules::App& app = task.facts->app;
    LimitedTask limited{&task, limit_of(*task.facts, limits.of_app(app.name, app.project), limits,
                                        plan.machine.working_cpus)};
    limited.limit.method = method_for(task, out_of_reach);
    limited.others_could_run = limited.limit.share == 0 && allows_others(*task.facts, limits);
    return limited;
  });
  plan.tasks = filtered(all, [&](const LimitedTask& one) { return is_wanted(*one.task, time); });
  if (report.problem.empty()) plan_suspensions(plan, report, limits, time);
  gpu_work_is_suspended_ =
      plan.suspend_gpu_work || (plan.suspend_all_work && gpu_work_is_suspended_);

  for (const LimitedTask& limited : all) {
    const ClientTask& task = *limited.task;
    if (task.state == ClientTask::State::kWithoutProcess || task.facts->is_ebbworks) continue;
    plan.controls.push_back(control_for(limited, plan, report, time));
    plan.controls.back().is_confined =
        limits.cores.value == rules::Cores::kEfficiency && limited.limit.method == Method::kSignals;
  }
  return plan;
}

void Policy::update_histories(const std::vector<ClientTask>& tasks, Instant time) {
  decltype(histories_) current;
  for (const ClientTask& task : tasks) {
    current.insert(histories_.extract(task.id));
    History& history = current[task.id];
    if (task.is_scheduled ||
        (gpu_work_is_suspended_ && time < history.last_wanted + kTimeToReschedule))
      history.last_wanted = time;
    history.suspended_since = task.state == ClientTask::State::kSuspended
                                  ? std::min(history.suspended_since, time)
                                  : kNever;
    // The client keeps to the limit that it worked out first, even if it later revises the speed.
    history.time_limit = std::min(history.time_limit, task.facts->time_limit);
    history.is_short_of_time |= is_short_of_time(task, history.time_limit);
    if (const std::optional<int> gpu = task.facts->gpu) gpus_seen_.insert(*gpu);
  }
  histories_ = std::move(current);
}

bool Policy::is_wanted(const ClientTask& task, Instant time) const {
  return !task.is_suspended_by_user &&
         (task.is_scheduled ||
          (task.facts->uses_gpu && time < histories_.at(task.id).last_wanted + kTimeToReschedule));
}

Method Policy::method_for(const ClientTask& task, const std::set<std::string>& out_of_reach) const {
  if (task.facts->is_ebbworks) return Method::kDispatcher;
  if (!task.facts->is_cpu_intensive) return Method::kNone;
  if (task.facts->is_in_machine_or_container || out_of_reach.contains(task.id))
    return Method::kClientOutOfReach;
  return histories_.at(task.id).is_short_of_time ? Method::kClientForTimeLimit : Method::kSignals;
}

// Whether the rules would let some other app run, on the CPUs or on a GPU as the task does.
bool Policy::allows_others(const TaskFacts& task, const rules::Limits& limits) const {
  const rules::AppLimits& others = limits.of_app("");
  if (!task.uses_gpu || others.paused.value)
    return !others.paused.value && others.throttle_percent.value > 0;
  return limit_of(task, others, limits, 0).share > 0 ||
         std::ranges::any_of(gpus_seen_, [&](int gpu) {
           return limit_on_gpu(others, limits.of_gpu(gpu)).share > 0;
         });
}

void Policy::plan_suspensions(Plan& plan, const ClientLink::Report& report,
                              const rules::Limits& limits, Instant time) {
  const Seconds patience(limits.hand_back_after_s.value);
  std::vector<LimitedTask> tasks = filtered(
      plan.tasks, [](const LimitedTask& one) { return one.limit.method != Method::kNone; });
  const std::vector<LimitedTask> on_cpus = filtered(tasks, std::not_fn(is_on_gpu));
  const std::vector<LimitedTask> on_gpus = filtered(tasks, is_on_gpu);
  const double cpu_time =
      share_through_client(on_cpus, highest_share(highest_share(on_cpus) > 0 ? on_cpus : tasks));
  const double gpu_time = std::min(share_through_client(on_gpus, highest_share(on_gpus)), cpu_time);

  // The client must stay free to fetch and start tasks for CPUs that have none.
  if (on_cpus.empty() && limits.stopper_of("") == nullptr) tasks.clear();
  plan.suspend_all_work = all_work_.should_suspend(tasks, cpu_time, patience, time);

  // The dispatcher frees a GPU by itself, and moves its tasks to other devices.
  const bool has_foreign = std::ranges::any_of(
      on_gpus, [](const LimitedTask& one) { return !one.task->facts->is_ebbworks; });
  const double further_share = cpu_time > 0 ? gpu_time / cpu_time : 1;
  plan.suspend_gpu_work = gpu_work_.should_suspend(on_gpus, further_share, patience, time) &&
                          has_foreign && (!plan.suspend_all_work || gpu_work_is_suspended_);

  // The other tasks count on the client's throttle only while that is working.
  if (!all_work_.is_overdue() && report.all_work != Suspension::kOverridden)
    plan.machine.cpu_time = cpu_time;
  plan.machine.gpu_time = plan.machine.cpu_time;
  if (!gpu_work_.is_overdue() && report.gpu_work != Suspension::kOverridden)
    plan.machine.gpu_time *= further_share;
}

TaskControl Policy::control_for(const LimitedTask& limited, const Plan& plan,
                                const ClientLink::Report& report, Instant time) {
  const ClientTask& task = *limited.task;
  History& history = histories_.at(task.id);
  const bool is_overridden = report.all_work == Suspension::kOverridden ||
                             (task.facts->uses_gpu && report.gpu_work == Suspension::kOverridden);
  TaskControl control{&task};
  if (limited.limit.method == Method::kSignals && task.state != ClientTask::State::kEnding &&
      (limited.limit.share > 0 || !is_overridden)) {
    // What the client takes away need not be taken again.
    const double part_of_time =
        task.facts->uses_gpu ? plan.machine.gpu_time : plan.machine.cpu_time;
    control.share = std::min(limited.limit.share / (part_of_time > 0 ? part_of_time : 1), 1.0);
  }
  if (task.state != ClientTask::State::kSuspended) {
    history.was_limited = control.share < 1;
  } else if (time >= history.suspended_since + kTimeToReadMessages) {
    // A wrapper suspends its children with a signal, and in a rare race one of ours cancels that.
    return {&task, history.was_limited ? 0.0 : 1.0, true};
  }
  if (task.state == ClientTask::State::kSuspended || time > report.time + kLongestSilence)
    control.share = std::max(control.share, kShareToReadMessages);
  return control;
}

}  // namespace ebbwork::governor
