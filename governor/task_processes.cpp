#include "governor/task_processes.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ebbwork::governor {
namespace {

bool works_in(ProcessId pid, const fs::path& folder) {
  constexpr int kMostLevels = 8;
  fs::path place = fs::path("/proc") / std::to_string(pid) / "cwd";
  for (int level = 0; level < kMostLevels; ++level, place /= "..") {
    if (std::error_code hidden; fs::equivalent(place, folder, hidden)) return true;
  }
  return false;
}

}  // namespace

std::optional<OtherProcess> open_process(ProcessId pid, std::int64_t start_ticks) {
  std::optional<OtherProcess> process = OtherProcess::open(pid);
  const std::optional<rules::ProcessStat> stat = rules::read_stat("/proc", pid);
  if (!process || !stat || stat->start_ticks != start_ticks) return std::nullopt;
  return process;
}

// A client in a container gives ids that mean other processes here, or none.
bool TaskProcesses::find_main(const ClientTask& task) {
  if (has_main()) return true;
  const std::optional<rules::ProcessStat> stat = rules::read_stat("/proc", task.pid);
  return stat && !stat->is_no_program && stat->parent == task.facts->client &&
         works_in(task.pid, task.facts->slot) && add(task.pid, *stat);
}

bool TaskProcesses::adopt(ProcessId pid, const rules::ProcessStat& stat) {
  const auto has = [this](ProcessId wanted) {
    return std::ranges::any_of(members_, [wanted](const Member& member) {
      return member.process.pid() == wanted && member.process.exists();
    });
  };
  if (!has(stat.parent) || has(pid)) return false;
  // A shell script may start thousands of short programs.
  members_.remove_if([this](const Member& member) {
    return &member != &members_.front() && !member.process.exists();
  });
  return add(pid, stat);
}

bool TaskProcesses::add(ProcessId pid, const rules::ProcessStat& stat) {
  std::optional<OtherProcess> process = open_process(pid, stat.start_ticks);
  if (!process) return false;
  is_out_of_reach_ |= !process->may_be_suspended() && process->exists();
  if (confinement_) process->move_threads(confinement_->usual, confinement_->confined);
  members_.push_back({std::move(*process), stat.start_ticks});
  return true;
}

// A parent is suspended before its children, and resumed after them. So it cannot suspend a child
// while we hold that, and it finds them all running.
bool TaskProcesses::set_running(bool running, bool spares_main) {
  const auto should_run = [&](const Member& member) {
    return running || (spares_main && &member == &members_.front());
  };
  // While the first process runs, it may resume a child behind our back.
  const bool main_has_run = has_main() && !members_.front().is_suspended;
  bool has_news = false;
  for (Member& member : members_) {
    if (!should_run(member) && (!member.is_suspended || main_has_run)) has_news |= suspend(member);
  }
  for (Member& member : std::views::reverse(members_)) {
    if (should_run(member) && std::exchange(member.is_suspended, false) &&
        !member.was_suspended_by_others)
      member.process.resume();
  }
  return has_news;
}

// When the client suspends a wrapper, that suspends its children, which must then stay so.
bool TaskProcesses::suspend(Member& member) {
  const bool before = member.was_suspended_by_others;
  const bool is_ours = std::exchange(member.is_suspended, true) && !member.was_suspended_by_others;
  member.was_suspended_by_others =
      !is_ours && &member != &members_.front() && member.process.is_suspended();
  if (member.was_suspended_by_others) {
    member.process.forget();
  } else {
    member.process.suspend();
  }
  return member.was_suspended_by_others != before;
}

void TaskProcesses::set_confined(bool confined, const CoreSets& cores) {
  if (confined == confinement_.has_value()) return;
  const CoreSets sets = confinement_.value_or(cores);
  for (const Member& member : members_) {
    confined ? member.process.move_threads(sets.usual, sets.confined)
             : member.process.move_threads(sets.confined, sets.usual);
  }
  confinement_ = confined ? std::optional(sets) : std::nullopt;
}

void TaskProcesses::release() {
  set_running(true, false);
  for (Member& member : members_) member.process.forget();
  set_confined(false, {});
}

void TaskProcesses::list_changes(std::vector<ProcessChange>& changes) const {
  for (const Member& member : members_) {
    changes.push_back({member.process.pid(), member.start_ticks, !member.was_suspended_by_others,
                       confinement_.has_value()});
  }
}

}  // namespace ebbwork::governor
