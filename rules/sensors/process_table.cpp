#include "rules/sensors/process_table.h"

#include <algorithm>
#include <utility>

#include "rules/language/values.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

constexpr Seconds kListingInterval{10};
constexpr ProcessId kMostPidsTried = 128;

// How long a process may go unread: a quarter of its age, up to these.
constexpr Seconds kInterpreterInterval{0.4};
constexpr Seconds kLongestInterval{10};

// For each of the two queues, at each refresh.
constexpr std::size_t kMostRevisits = 12;

}  // namespace

void ProcessTable::refresh(Instant time) {
  if (time == time_) return;
  const bool first = time_ == Instant::min();
  time_ = time;
  newcomers_born_ = first ? time - 4 * kLongestInterval : time;
  discover();
  revisit(urgent_);
  revisit(leisurely_);
}

ProcessId ProcessTable::last_pid() const {
  const std::string text = read_text(proc_ + "/loadavg");
  const std::vector<std::string_view> fields = split(text, " ");
  return fields.size() == 5 ? static_cast<ProcessId>(parse_number(fields[4]).value_or(0)) : 0;
}

void ProcessTable::discover() {
  const ProcessId last = last_pid();
  // A pid is handed out before its process appears, so each is tried twice.
  const ProcessId tried = std::exchange(earlier_last_pid_, std::exchange(last_pid_, last));
  const bool few = tried > 0 && last >= tried && last - tried <= kMostPidsTried;
  if (few && last_pid_is_sound_) {
    for (ProcessId pid = tried + 1; pid <= last; ++pid) {
      if (!processes_.contains(pid)) visit(pid);
    }
    if (time_ < next_listing_) return;
  }
  // Some containers show a figure that never moves.
  if (list_all() && last == tried && last_pid() == last) last_pid_is_sound_ = false;
  if (earlier_last_pid_ == 0) earlier_last_pid_ = last;
}

// Returns whether it found a new process.
bool ProcessTable::list_all() {
  next_listing_ = time_ + kListingInterval;
  others_hidden_ = !shows_all_processes(proc_);
  std::vector<ProcessId> pids = list_pids(proc_);
  std::ranges::sort(pids);
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    const ProcessId pid = (entry++)->first;
    if (!std::ranges::binary_search(pids, pid)) forget(pid);
  }
  const std::size_t before = processes_.size();
  for (const ProcessId pid : pids) {
    if (!processes_.contains(pid)) visit(pid);
  }
  return processes_.size() > before;
}

void ProcessTable::revisit(Queue& queue) {
  for (std::size_t i = 0; i < kMostRevisits && !queue.empty() && queue.begin()->first < time_;
       ++i) {
    visit(queue.begin()->second);
  }
}

void ProcessTable::visit(ProcessId pid) {
  std::optional<ProcessStat> stat = read_stat(proc_, pid);
  const auto old = processes_.find(pid);
  if (old != processes_.end() && (!stat || stat->start_ticks != old->second.stat.start_ticks))
    forget(pid);
  if (!stat) return;

  const auto [entry, is_new] = processes_.try_emplace(pid);
  Process& process = entry->second;
  if (is_new) process.born = newcomers_born_;
  count_cpu_time(process, *stat);
  // Reading a command line may have to fetch it from swap, so a process at rest is left alone.
  const bool stirred = is_new || stat->comm != process.stat.comm ||
                       stat->faults != process.stat.faults ||
                       stat->is_no_program != process.stat.is_no_program;
  process.stat = std::move(*stat);
  process.visited = time_;
  if (stirred) rename(pid, process);
  schedule(pid, process);
}

void ProcessTable::count_cpu_time(Process& process, const ProcessStat& stat) {
  process.is_background = !stat.is_thread && is_background_work(stat, [this](ProcessId pid) {
    const auto entry = processes_.find(pid);
    return entry != processes_.end() ? &entry->second.stat : nullptr;
  });
  if (!process.is_background) return;
  background_cpu_time_ += stat.cpu_time - process.stat.cpu_time;
  reaped_cpu_time_ += stat.reaped_cpu_time - process.stat.reaped_cpu_time;
}

void ProcessTable::rename(ProcessId pid, Process& process) {
  process.names =
      process.stat.is_no_program ? ProgramNames() : read_names(proc_, pid, process.stat);
  for (auto& [pattern, pids] : matches_) {
    pids.erase(pid);
    if (process.names.match(pattern)) pids.insert(pid);
  }
}

void ProcessTable::schedule(ProcessId pid, Process& process) {
  unschedule(pid, process);
  const Seconds interval =
      std::min((time_ - process.born) / 4,
               process.names.is_interpreter() ? kInterpreterInterval : kLongestInterval);
  process.due = time_ + interval;
  const bool urgent = interval <= kInterpreterInterval && !process.stat.is_no_program;
  (urgent ? urgent_ : leisurely_).emplace(process.due, pid);
}

void ProcessTable::unschedule(ProcessId pid, const Process& process) {
  urgent_.erase({process.due, pid});
  leisurely_.erase({process.due, pid});
}

void ProcessTable::forget(ProcessId pid) {
  const Process process = std::move(processes_.extract(pid).mapped());
  if (process.is_background)
    ended_cpu_time_ += process.stat.cpu_time + process.stat.reaped_cpu_time;
  unschedule(pid, process);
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
  // One that is still there is enough.
  while (!pids.empty() && processes_[*pids.begin()].visited != time_) visit(*pids.begin());
  if (!pids.empty()) return 1;
  return others_hidden_ ? kUnknown : 0;
}

Seconds ProcessTable::background_cpu_time() {
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    const auto& [pid, process] = *entry++;
    if (process.is_background) visit(pid);
  }
  // A child may have lived between two looks. The time of one that was seen has been counted.
  const Seconds unseen = std::exchange(reaped_cpu_time_, {}) - std::exchange(ended_cpu_time_, {});
  background_cpu_time_ += std::max(unseen, Seconds());
  return background_cpu_time_;
}

}  // namespace ebbwork::rules
