#include "ebbwork/dispatcher/gpu/station.h"

#include <algorithm>

#include "ebbwork/base/log.h"
#include "ebbwork/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// Checks start often, since the first commits give the hints that make later slices quick.
constexpr Seconds kShortestCheckInterval{0.05};
constexpr Seconds kLongestCheckInterval{1};

// For slices that have become overdue.
constexpr Seconds kLookInterval{0.25};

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
  return crew_.collect();
}

void Station::review(const Chore& chore, const Tasks& tasks) {
  const auto* const commit = std::get_if<CommitSlices>(&chore.work);
  if (commit != nullptr && commit->refuted == number_ && process_) {
    fail({"it finds a signal that is not there"}, tasks);
  }
  // The chores of an earlier process have been forgotten.
  if (!chore.gpu || chore.gpu != process_) return;
  if (chore.gpu_trouble) {
    fail(*chore.gpu_trouble, tasks);
  } else if (std::holds_alternative<SpotCheck>(chore.work)) {
    const Instant began = std::exchange(checking_since_, std::nullopt).value_or(Instant());
    if (chore.postponed || chore.failure) return;
    for (const auto& [id, task] : tasks) {
      if (Slicer* const slicer = task->slicer()) slicer->vouch(number_, began);
    }
    check_interval_ =
        std::clamp(2 * check_interval_, kShortestCheckInterval, kLongestCheckInterval);
    next_check_ = now() + check_interval_;
  }
}

void Station::start(const Tasks& tasks) {
  try {
    process_ = std::make_shared<gpu::Process>(program_, device_, state_dir_);
    log::info(
        fmt::format("GPU {}: {} starts, as process {}", number_, device_.name, process_->pid()));
  } catch (const Error& error) {
    fail({error.what()}, tasks);
  }
  checking_since_.reset();
  next_check_ = {};
  check_interval_ = {};
}

void Station::stop(const Tasks& tasks) {
  if (!process_) return;
  process_->kill();
  process_.reset();
  for (const auto& [id, task] : tasks) {
    if (Slicer* const slicer = task->slicer()) slicer->forget(number_);
  }
}

void Station::fail(const gpu::Trouble& trouble, const Tasks& tasks) {
  log::warning(printable(fmt::format("GPU {}: {}", number_, trouble.reason)));
  stop(tasks);
  if (trouble.variant_at_fault) return;
  last_fault_ = printable(trouble.reason);
  backoff_.note_fault(now());
}

bool Station::is_check_due(const Work& work) const {
  return !checking_since_ && std::ranges::any_of(work.tasks, [&](const auto& entry) {
    const Slicer* const slicer = entry.second->slicer();
    if (slicer == nullptr || !slicer->doubts(number_)) return false;
    return now() >= next_check_ || !slicer->has_fresh_steps(work.most_ahead);
  });
}

Instant Station::employ(const Work& work) {
  const bool wanted = scheduler_.workers() > 0 && now() >= backoff_.until();
  if (!wanted && process_) log::info(fmt::format("GPU {}: no longer in use", number_));
  if (!wanted) stop(work.tasks);
  if (wanted && !process_) start(work.tasks);

  bool check_due = process_ && is_check_due(work);
  const auto has_work = [&](TaskId id) {
    Task& task = *work.tasks.at(id);
    if (!process_ || !work.may_start(id)) return false;
    return (check_due && task.slicer() != nullptr) || task.has_work(work.most_ahead, number_);
  };
  const auto take_chore = [&](const Turn& turn) {
    Task& task = *work.tasks.at(turn.task);
    const bool checks = task.slicer() != nullptr && std::exchange(check_due, false);
    if (checks) checking_since_ = now();
    Chore chore = checks ? task.take_spot_check() : task.take_chore(turn.length, number_);
    chore.gpu = process_;
    return chore;
  };
  // A feeder that waits for a core leaves the GPU idle.
  const Instant wake =
      crew_.employ(std::max(work.priority, rules::Priority::kLow), {has_work, take_chore});
  if (process_) return std::min(wake, now() + kLookInterval);
  return now() < backoff_.until() ? std::min(wake, backoff_.until()) : wake;
}

protocol::GpuStatus Station::status() const {
  using enum protocol::GpuStatus::State;
  const double retry_in_s = std::max(backoff_.until() - now(), Seconds()).count();
  const auto without_process = retry_in_s > 0 ? kBackingOff : kIdle;
  return {number_,
          device_.name,
          process_ ? kWorking : without_process,
          process_ ? process_->pid() : 0,
          process_ ? process_->lanes() : 0,
          backoff_.faults(),
          last_fault_,
          retry_in_s};
}

}  // namespace ebbwork::dispatcher
