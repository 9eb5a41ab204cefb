#include "dispatcher/gpu/monitor.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "src/base/log.h"
#include "src/base/text.h"

namespace ebbwork::dispatcher {
namespace {

void for_each_slicer(const Tasks& tasks, const std::function<void(Slicer&)>& visit) {
  for (const auto& [id, task] : tasks) {
    if (Slicer* const slicer = task->slicer()) visit(*slicer);
  }
}

}  // namespace

GpuMonitor::GpuMonitor(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir)
    : number_(number),
      device_(std::move(device)),
      program_(std::move(program)),
      state_dir_(std::move(state_dir)) {}

void GpuMonitor::update(bool in_use, const Tasks& tasks, Instant time) {
  backing_off_ = backing_off_ && time < backoff_.until();
  std::erase_if(unsupported_, [&tasks](const auto& entry) { return !tasks.contains(entry.first); });
  const bool wanted = in_use && !backing_off_;
  if (!wanted && process_) log::info("GPU {}: no longer in use", number_);
  if (!wanted) stop(tasks);
  if (wanted && !process_) start(tasks, time);
}

void GpuMonitor::review(const WorkItem& work_item, const Tasks& tasks, Instant time) {
  const auto* const commit = std::get_if<CommitSlices>(&work_item.work);
  if (commit != nullptr && commit->refuted == number_) {
    catch_out("it finds a signal that is not there", tasks, time);
  }
  // The work items of an earlier process have been forgotten.
  if (!work_item.gpu || work_item.gpu != process_) return;
  const auto* const check = std::get_if<SpotCheck>(&work_item.work);
  if (work_item.gpu_error_reply &&
      work_item.gpu_error_reply->cause == gpu::ErrorReply::Cause::kUnsupportedJob) {
    if (check != nullptr) checks_.abandon();
    reject_job(work_item.task, work_item.gpu_error_reply->reason, tasks);
  } else if (work_item.gpu_error_reply) {
    fail(*work_item.gpu_error_reply, tasks, time);
  } else if (check != nullptr && check->complaint) {
    catch_out("it fails a spot check: " + *check->complaint, tasks, time);
  } else if (check != nullptr && (work_item.postponed || work_item.failure)) {
    checks_.abandon();
  } else if (check != nullptr) {
    const auto task = tasks.find(work_item.task);
    if (task != tasks.end() && task->second->slicer() != nullptr)
      task->second->slicer()->note_pass(number_);
    for_each_slicer(tasks, [this, checked = checks_.pass(time)](Slicer& slicer) {
      slicer.mark_verified(number_, checked);
    });
  }
}

void GpuMonitor::start(const Tasks& tasks, Instant time) {
  checks_ = CheckClock(caught_out_);
  try {
    process_ = std::make_shared<gpu::Process>(program_, device_, state_dir_);
    log::info("GPU {}: {} starts, as process {}", number_, device_.name, process_->pid());
  } catch (const Error& error) {
    fail({error.what()}, tasks, time);
  }
}

void GpuMonitor::stop(const Tasks& tasks) {
  if (!process_) return;
  process_->kill();
  process_.reset();
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.forget(number_); });
}

void GpuMonitor::fail(const gpu::ErrorReply& error_reply, const Tasks& tasks, Instant time) {
  log::warning("GPU {}: {}", number_, error_reply.reason);
  stop(tasks);
  if (error_reply.cause == gpu::ErrorReply::Cause::kVariant || std::exchange(backing_off_, true))
    return;
  last_fault_ = printable(error_reply.reason);
  backoff_.note_fault(time);
}

// The job's unchecked slices run again elsewhere, as no spot check could release them.
void GpuMonitor::reject_job(TaskId task, const std::string& reason, const Tasks& tasks) {
  const std::string message =
      printable(fmt::format("GPU {} cannot run this job: {}", number_, reason));
  if (!tasks.contains(task) || !unsupported_.try_emplace(task, message).second) return;
  log::warning("{}", message);
  if (Slicer* const slicer = tasks.at(task)->slicer()) slicer->forget(number_);
}

std::optional<std::string> GpuMonitor::why_unsupported(TaskId task) const {
  const auto entry = unsupported_.find(task);
  return entry != unsupported_.end() ? std::optional(entry->second) : std::nullopt;
}

void GpuMonitor::catch_out(const std::string& reason, const Tasks& tasks, Instant time) {
  caught_out_ = true;
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.disown(number_); });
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
  return {number_,
          device_.name,
          process_ ? kWorking : without_process,
          process_ ? process_->pid() : 0,
          process_ ? process_->lanes() : 0,
          backoff_.faults(),
          last_fault_,
          std::max(backoff_.until() - time, Seconds()).count()};
}

}  // namespace ebbwork::dispatcher
