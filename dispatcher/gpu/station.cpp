#include "ebbwork/dispatcher/gpu/station.h"

#include <algorithm>

#include "ebbwork/base/log.h"
#include "ebbwork/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// For slices that have become overdue.
constexpr Seconds kLookInterval{0.25};

bool runs_on_the_host(const Chore& chore) {
  return !std::holds_alternative<RunSlice>(chore.work);
}

void for_each_slicer(const Tasks& tasks, const std::function<void(Slicer&)>& visit) {
  for (const auto& [id, task] : tasks) {
    if (Slicer* const slicer = task->slicer()) visit(*slicer);
  }
}

}  // namespace

Station::Station(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir,
                 std::shared_ptr<Planning> planning)
    : number_(number),
      device_(std::move(device)),
      program_(std::move(program)),
      state_dir_(std::move(state_dir)),
      crew_(scheduler_, std::move(planning), Crew::Role::kFeeders) {}

std::vector<Chore> Station::collect() {
  scheduler_.advance(now());
  std::vector<Chore> chores = crew_.collect();
  if (std::ranges::any_of(chores, runs_on_the_host)) host_busy_ = false;
  return chores;
}

void Station::review(const Chore& chore, const Tasks& tasks) {
  const auto* const commit = std::get_if<CommitSlices>(&chore.work);
  if (commit != nullptr && commit->refuted == number_) {
    catch_out("it finds a signal that is not there", tasks);
  }
  // The chores of an earlier process have been forgotten.
  if (!chore.gpu || chore.gpu != process_) return;
  const auto* const check = std::get_if<SpotCheck>(&chore.work);
  if (chore.gpu_trouble) {
    fail(*chore.gpu_trouble, tasks);
  } else if (check != nullptr && check->complaint) {
    catch_out("it fails a spot check: " + *check->complaint, tasks);
  } else if (check != nullptr && (chore.postponed || chore.failure)) {
    checks_.abandon();
  } else if (check != nullptr) {
    const auto task = tasks.find(chore.task);
    if (task != tasks.end() && task->second->slicer() != nullptr)
      task->second->slicer()->note_pass(number_);
    for_each_slicer(tasks, [this, checked = checks_.pass(now())](Slicer& slicer) {
      slicer.vouch(number_, checked);
    });
  }
}

void Station::start(const Tasks& tasks) {
  checks_ = CheckClock(caught_out_);
  try {
    process_ = std::make_shared<gpu::Process>(program_, device_, state_dir_);
    log::info(
        fmt::format("GPU {}: {} starts, as process {}", number_, device_.name, process_->pid()));
  } catch (const Error& error) {
    fail({error.what()}, tasks);
  }
}

void Station::stop(const Tasks& tasks) {
  if (!process_) return;
  process_->kill();
  process_.reset();
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.forget(number_); });
}

void Station::fail(const gpu::Trouble& trouble, const Tasks& tasks) {
  log::warning(printable(fmt::format("GPU {}: {}", number_, trouble.reason)));
  stop(tasks);
  if (trouble.variant_at_fault || std::exchange(backing_off_, true)) return;
  last_fault_ = printable(trouble.reason);
  backoff_.note_fault(now());
}

void Station::catch_out(const std::string& reason, const Tasks& tasks) {
  caught_out_ = true;
  for_each_slicer(tasks, [this](Slicer& slicer) { slicer.disown(number_); });
  fail({reason}, tasks);
}

// The tasks take turns.
std::optional<TaskId> Station::due_for_a_check(const Work& work) const {
  std::optional<TaskId> due;
  const Instant time = now();
  for (const auto& [id, task] : work.tasks) {
    const Slicer* const slicer = task->slicer();
    if (slicer == nullptr || !checks_.is_due(*slicer, number_, work.most_ahead, time)) continue;
    if (id > last_checked_) return id;
    due = due.value_or(id);
  }
  return due;
}

Instant Station::employ(const Work& work) {
  const bool was_backing_off = backing_off_;
  backing_off_ = backing_off_ && now() < backoff_.until();
  const bool wanted = scheduler_.workers() > 0 && !backing_off_;
  if (!wanted && process_) log::info(fmt::format("GPU {}: no longer in use", number_));
  if (!wanted) stop(work.tasks);
  if (wanted && !process_) start(work.tasks);

  const Instant wake = employ_feeders(work);
  // The allotment has yet to hear of a change.
  if (backing_off_ != was_backing_off) return now();
  if (process_) return std::min(wake, now() + kLookInterval);
  return backing_off_ ? std::min(wake, backoff_.until()) : wake;
}

// The fraction of a CPU that comes with a GPU pays for one chore on the host at a time, and not for
// those of guests. A GPU that has failed lately takes no guests, as their jobs may be the cause.
Instant Station::employ_feeders(const Work& work) {
  const std::optional<TaskId> due = process_ ? due_for_a_check(work) : std::nullopt;
  const auto scope_for = [this](TaskId id) {
    return host_busy_ || scheduler_.allowance_of(id).guest ? Task::Scope::kSlices
                                                           : Task::Scope::kAll;
  };
  const auto has_work = [&](TaskId id) {
    if (!process_ || !work.may_start(id)) return false;
    if (scheduler_.allowance_of(id).guest && !backoff_.is_forgiven(now())) return false;
    return (due && !host_busy_) ||
           work.tasks.at(id)->has_work(work.most_ahead, number_, scope_for(id));
  };
  // A check goes in anyone's turn, since its own task may not have one for long.
  const auto take_chore = [&](const Turn& turn) {
    const bool checks = due && !host_busy_;
    if (checks) checks_.begin(now());
    if (checks) last_checked_ = *due;
    Chore chore =
        checks ? work.tasks.at(*due)->take_spot_check()
               : work.tasks.at(turn.task)->take_chore(turn.length, number_, scope_for(turn.task));
    chore.gpu = process_;
    host_busy_ |= runs_on_the_host(chore);
    return chore;
  };
  // A feeder that waits for a core leaves the GPU idle.
  return crew_.employ(std::max(work.priority, rules::Priority::kLow), {has_work, take_chore});
}

protocol::GpuStatus Station::status() const {
  using enum protocol::GpuStatus::State;
  const auto without_process = backing_off_ ? kBackingOff : kIdle;
  return {number_,
          device_.name,
          process_ ? kWorking : without_process,
          process_ ? process_->pid() : 0,
          process_ ? process_->lanes() : 0,
          backoff_.faults(),
          last_fault_,
          std::max(backoff_.until() - now(), Seconds()).count()};
}

}  // namespace ebbwork::dispatcher
