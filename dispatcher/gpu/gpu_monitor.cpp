#include "dispatcher/gpu/gpu_monitor.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "src/base/log.h"
#include "src/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// It is null if the task has left, or its job is not open.
Slicer* slicer_of(const Tasks& tasks, TaskId task) {
  return tasks.contains(task) ? tasks.at(task)->slicer() : nullptr;
}

void for_each_slicer(const Tasks& tasks, const std::function<void(Slicer&)>& visit) {
  for (const auto& [id, task] : tasks) {
    if (Slicer* const slicer = task->slicer()) visit(*slicer);
  }
}

}  // namespace

Instant GpuMonitor::update(bool in_use, const Tasks& tasks, Instant time) {
  const bool was_backing_off = std::exchange(backing_off_, backing_off_ && time < backoff_.until());
  std::erase_if(unsupported_, [&tasks](const auto& entry) { return !tasks.contains(entry.first); });
  const bool wanted = in_use && !backing_off_;
  if (!wanted && executor_) log::info("GPU {}: no longer in use", number_);
  if (!wanted) stop(tasks);
  if (wanted && !executor_) {
    try {
      checks_ = SpotCheckSchedule(was_wrong_);
      executor_ = start_();
    } catch (const Error& error) {
      fail({error.what()}, tasks, time);
    }
  }

  // The allocation depends on the back-off, so after a change another round is due at once.
  if (backing_off_ != was_backing_off) return time;
  // A slice may become overdue at any moment, and another device can then take it.
  if (executor_) return time + Seconds(0.25);
  return backing_off_ ? backoff_.until() : kNever;
}

void GpuMonitor::review(const WorkItem& item, const Tasks& tasks, Instant time) {
  const auto* const commit = std::get_if<CommitSlices>(&item.work);
  if (commit != nullptr && commit->refuted == number_) {
    note_wrong_output("it finds a signal that is not there", tasks, time);
  }
  // The slices of an earlier executor have already been dropped, so its work items are ignored.
  if (!item.executor || item.executor != executor_) return;
  const auto* const check = std::get_if<SpotCheck>(&item.work);
  if (item.gpu_error && item.gpu_error->cause == gpu::ErrorReply::Cause::kUnsupportedJob) {
    if (check != nullptr) checks_.abandon();
    reject_job(item.task, item.gpu_error->reason, tasks);
  } else if (item.gpu_error) {
    fail(*item.gpu_error, tasks, time);
  } else if (check != nullptr && check->complaint) {
    note_wrong_output("it fails a spot check: " + *check->complaint, tasks, time);
  } else if (check != nullptr && (item.postponed || item.failure)) {
    checks_.abandon();
  } else if (check != nullptr) {
    if (Slicer* const own = slicer_of(tasks, item.task)) own->note_pass(number_);
    for_each_slicer(tasks, [this, checked = checks_.pass(time)](Slicer& slicer) {
      slicer.mark_verified(number_, checked);
    });
  }
}

void GpuMonitor::stop(const Tasks& tasks) {
  if (!executor_) return;
  executor_->stop();
  executor_.reset();
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.drop_unverified(number_); });
}

void GpuMonitor::fail(const gpu::ErrorReply& error, const Tasks& tasks, Instant time) {
  log::warning("GPU {}: {}", number_, error.reason);
  stop(tasks);
  if (error.cause == gpu::ErrorReply::Cause::kVariant || std::exchange(backing_off_, true)) return;
  last_fault_ = printable(error.reason);
  backoff_.note_fault(time);
}

// The job's unchecked slices run again elsewhere, as no spot check could release them.
void GpuMonitor::reject_job(TaskId task, const std::string& reason, const Tasks& tasks) {
  const std::string message =
      printable(fmt::format("GPU {} cannot run this job: {}", number_, reason));
  if (!tasks.contains(task) || !unsupported_.try_emplace(task, message).second) return;
  log::warning("{}", message);
  if (Slicer* const slicer = slicer_of(tasks, task)) slicer->drop_unverified(number_);
}

void GpuMonitor::note_wrong_output(const std::string& reason, const Tasks& tasks, Instant time) {
  was_wrong_ = true;
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.drop_all(number_); });
  fail({reason}, tasks, time);
}

std::optional<TaskId> GpuMonitor::due_for_a_check(const Tasks& tasks, std::size_t most_ahead,
                                                  Instant time) const {
  std::optional<TaskId> due;
  for (const auto& [id, task] : tasks) {
    const Slicer* const slicer = task->slicer();
    if (slicer == nullptr || !checks_.is_due(*slicer, number_, most_ahead, time)) continue;
    if (id > last_checked_) return id;
    due = due.value_or(id);
  }
  return due;
}

void GpuMonitor::begin_check(TaskId task, Instant time) {
  checks_.begin(time);
  last_checked_ = task;
}

protocol::GpuStatus GpuMonitor::status(Instant time) const {
  using enum protocol::GpuStatus::State;
  const auto without_process = backing_off_ ? kBackingOff : kIdle;
  protocol::GpuStatus status{.number = number_,
                             .name = {},
                             .state = executor_ ? kWorking : without_process,
                             .faults = backoff_.faults(),
                             .last_fault = last_fault_,
                             .retry_in_s = std::max(backoff_.until() - time, Seconds()).count()};
  if (executor_) executor_->add_to_status(status);
  return status;
}

}  // namespace ebbwork::dispatcher
