#include "dispatcher/gpu/station.h"

#include <algorithm>

namespace ebbwork::dispatcher {
namespace {

// For slices that have become overdue.
constexpr Seconds kLookInterval{0.25};

}  // namespace

Station::Station(DeviceId number, device::Gpu device, fs::path program, fs::path state_dir,
                 std::shared_ptr<Planning> planning)
    : monitor_(number, std::move(device), std::move(program), std::move(state_dir)),
      crew_(scheduler_, std::move(planning), Crew::Role::kFeeders) {}

std::optional<std::string> Station::why_unfit(TaskId task, bool needs_doubles) const {
  if (needs_doubles && !device().has_doubles()) return device().lack_of_doubles();
  return monitor_.why_unsupported(task);
}

std::vector<Chore> Station::collect() {
  scheduler_.advance(now());
  return crew_.collect();
}

Instant Station::employ(const Work& work) {
  const bool was_backing_off = is_backing_off();
  monitor_.update(scheduler_.workers() > 0, work.tasks, now());
  const Instant wake = employ_feeders(work);
  // The allotment has yet to hear of a change.
  if (is_backing_off() != was_backing_off) return now();
  if (monitor_.process()) return std::min(wake, now() + kLookInterval);
  return is_backing_off() ? std::min(wake, monitor_.backoff().until()) : wake;
}

// The fraction of a CPU that comes with a GPU pays for one chore on the host at a time, and not for
// those of guests. A GPU that has failed lately takes no guests, as their jobs may be the cause.
Instant Station::employ_feeders(const Work& work) {
  const std::shared_ptr<gpu::Process>& process = monitor_.process();
  const std::optional<TaskId> due =
      process ? monitor_.due_for_a_check(work.tasks, work.most_ahead, now()) : std::nullopt;
  const auto scope_for = [this](TaskId id) {
    return crew_.has_host_chore() || scheduler_.allowance_of(id).guest ? Task::Scope::kSlices
                                                                       : Task::Scope::kAll;
  };
  const auto has_work = [&](TaskId id) {
    if (!process || !work.may_start(id)) return false;
    if (scheduler_.allowance_of(id).guest && !monitor_.backoff().is_forgiven(now())) return false;
    return (due && !crew_.has_host_chore()) ||
           work.tasks.at(id)->has_work(work.most_ahead, number(), scope_for(id));
  };
  // A check goes in anyone's turn, since its own task may not have one for long.
  const auto take_chore = [&](const Turn& turn) {
    const bool checks = due && !crew_.has_host_chore();
    if (checks) monitor_.begin_check(*due, now());
    Chore chore =
        checks ? work.tasks.at(*due)->take_spot_check()
               : work.tasks.at(turn.task)->take_chore(turn.length, number(), scope_for(turn.task));
    if (!std::holds_alternative<OpenJob>(chore.work)) chore.gpu = process;
    return chore;
  };
  // A feeder that waits for a core leaves the GPU idle.
  return crew_.employ(std::max(work.priority, rules::Priority::kLow),
                      {has_work, take_chore, work.state_of});
}

}  // namespace ebbwork::dispatcher
