#include "rules/sensors/process_table.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "rules/language/values.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

constexpr Seconds kListingInterval{10};

// A process may go unread for a quarter of its age, but no longer than these.
constexpr Seconds kInterpreterInterval{0.4};
constexpr Seconds kLongestInterval{10};

// The most processes that one refresh reads from each of the two queues.
constexpr std::size_t kMostRevisits = 12;

}  // namespace

void ProcessTable::refresh(Instant time) {
  if (time == time_) return;
  // The processes that the first refresh finds count as old.
  birth_of_new_ = time_ == Instant::min() ? time - 4 * kLongestInterval : time;
  time_ = time;
  discover();
  for (const Queue& queue : queues_) {
    for (std::size_t i = 0; i < kMostRevisits && !queue.empty() && queue.begin()->first < time;
         ++i) {
      visit(queue.begin()->second);
    }
  }
}

void ProcessTable::discover() {
  const std::optional<std::vector<ProcessId>> recent = recent_pids_.take(proc_);
  if (recent && recent_pids_are_shown_) {
    for (const ProcessId pid : *recent) {
      if (!processes_.contains(pid)) visit(pid);
    }
    if (time_ < next_listing_) return;
  }
  // If a process has come without a new pid, /proc has to be listed every time.
  if (list_all() && recent && recent->empty() && !recent_pids_.any_since_taken(proc_))
    recent_pids_are_shown_ = false;
}

// Returns whether it found a new process.
bool ProcessTable::list_all() {
  next_listing_ = time_ + kListingInterval;
  others_hidden_ = !shows_all_processes(proc_);
  std::vector<ProcessId> new_or_gone;
  std::ranges::set_symmetric_difference(list_pids(proc_), std::views::keys(processes_),
                                        std::back_inserter(new_or_gone));
  for (const ProcessId pid : new_or_gone) processes_.contains(pid) ? forget(pid) : visit(pid);
  return std::ranges::any_of(new_or_gone,
                             [this](ProcessId pid) { return processes_.contains(pid); });
}

void ProcessTable::visit(ProcessId pid) {
  const std::optional<ProcessStat> stat = read_stat(proc_, pid);
  const auto old = processes_.find(pid);
  if (old != processes_.end() && (!stat || stat->start_ticks != old->second.start_ticks))
    forget(pid);
  if (!stat) return;

  const auto [entry, is_new] = processes_.try_emplace(pid);
  Process& process = entry->second;
  if (is_new) process.born = birth_of_new_;
  const auto before = std::exchange<ProcessStat>(process, *stat);
  // The file rounds down what read_clock_of() may have counted.
  process.cpu_time = std::max(process.cpu_time, before.cpu_time);
  process.visited = time_;
  process.counts_as_background = !stat->is_thread && is_background_work(*stat, processes_);
  if (process.counts_as_background) {
    background_cpu_time_ += process.cpu_time - before.cpu_time;
    uncounted_cpu_time_ += stat->reaped_cpu_time - before.reaped_cpu_time;
  }
  // Reading a command line may have to fetch it from swap, so a process at rest is left alone.
  if (is_new || stat->comm != before.comm || stat->faults != before.faults ||
      stat->is_no_program != before.is_no_program) {
    rename(pid, process);
  }
  schedule(pid, process);
}

void ProcessTable::rename(ProcessId pid, Process& process) {
  process.names = process.is_no_program ? ProgramNames() : read_names(proc_, pid, process);
  for (auto& [pattern, pids] : matches_) {
    pids.erase(pid);
    if (process.names.match(pattern)) pids.insert(pid);
  }
}

void ProcessTable::schedule(ProcessId pid, Process& process) {
  for (Queue& queue : queues_) queue.erase({process.due, pid});
  const Seconds interval =
      std::min((time_ - process.born) / 4,
               process.names.is_interpreter() ? kInterpreterInterval : kLongestInterval);
  process.due = time_ + interval;
  const bool urgent = interval <= kInterpreterInterval && !process.is_no_program;
  queues_[urgent ? 0 : 1].emplace(process.due, pid);
}

void ProcessTable::forget(ProcessId pid) {
  const Process process = std::move(processes_.extract(pid).mapped());
  if (process.counts_as_background)
    uncounted_cpu_time_ -= process.cpu_time + process.reaped_cpu_time;
  for (Queue& queue : queues_) queue.erase({process.due, pid});
  for (auto& [pattern, pids] : matches_) pids.erase(pid);
}

double ProcessTable::running(const std::string& pattern) {
  const auto [entry, is_new] = matches_.try_emplace(normalised_pattern(pattern));
  auto& [key, pids] = *entry;
  if (is_new) {
    for (const auto& [pid, process] : processes_) {
      if (process.names.match(key)) pids.insert(pid);
    }
  }
  // It is enough to find one match that is still running.
  while (!pids.empty() && processes_[*pids.begin()].visited != time_) visit(*pids.begin());
  if (!pids.empty()) return 1;
  return others_hidden_ ? kUnknown : 0;
}

// A process's clock costs a tenth as much to read as its stat file, but it leaves out children that
// have ended. So this returns false for a process that has had some, and for one that has gone.
bool ProcessTable::read_clock_of(ProcessId pid, Process& process) {
  if (proc_ != "/proc" || process.reaped_cpu_time > Seconds() || process.names.is_interpreter())
    return false;
  const Seconds cpu_time = cpu_time_of(pid);
  if (cpu_time <= Seconds() || cpu_time < process.cpu_time) return false;
  background_cpu_time_ += cpu_time - std::exchange(process.cpu_time, cpu_time);
  return true;
}

Seconds ProcessTable::background_cpu_time() {
  std::vector<ProcessId> unread;
  for (auto& [pid, process] : processes_) {
    if (process.counts_as_background && !read_clock_of(pid, process)) unread.push_back(pid);
  }
  for (const ProcessId pid : unread) {
    const ProcessId parent = processes_.contains(pid) ? processes_.at(pid).parent : 0;
    visit(pid);
    if (!processes_.contains(pid) && is_background(parent)) visit(parent);
  }
  background_cpu_time_ += std::max(std::exchange(uncounted_cpu_time_, {}), Seconds());
  return background_cpu_time_;
}

ProcessTable& current_processes(const Query& query) {
  auto& table = query.kept<ProcessTable>(query.root / "proc");
  table.refresh(query.moment.time);
  return table;
}

}  // namespace ebbwork::rules
