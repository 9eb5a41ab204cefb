#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "rules/sensors/process.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// The machine's programs, kept up to date several times a second at little cost.
//
// Listing /proc takes some microseconds for each process, and reading one of its files takes 10 µs,
// so we do neither for all processes each time. /proc/loadavg gives the last pid that was handed
// out, and only the pids since the last refresh are tried. A process that turns into another
// program keeps its pid, so each is also read again: young ones and shells often, the rest in turn.
class ProcessTable {
public:
  explicit ProcessTable(std::string proc) : proc_(std::move(proc)) {}

  // Does nothing if it has already been called with this time.
  void refresh(Instant time);

  // Returns 1 or 0, or kUnknown if no match is seen but some processes are hidden.
  double running(const std::string& pattern);

  // The total CPU time that background work has used. It never decreases.
  Seconds background_cpu_time();

  [[nodiscard]] bool is_background(ProcessId pid) const {
    return processes_.contains(pid) && processes_.at(pid).counts_as_background;
  }

  // Calls `use` with each program's pid and ProcessStat, and whether it is background work.
  void for_each_program(const auto& use) const {
    for (const auto& [pid, process] : processes_) {
      if (!process.is_no_program) use(pid, process, process.counts_as_background);
    }
  }

private:
  struct Process : ProcessStat {
    ProgramNames names;
    Instant born;
    Instant visited;
    Instant due;
    bool counts_as_background = false;
  };
  using Queue = std::set<std::pair<Instant, ProcessId>>;  // by when each is due to be read again

  void discover();
  bool list_all();

  void visit(ProcessId pid);
  void rename(ProcessId pid, Process& process);
  void schedule(ProcessId pid, Process& process);
  void forget(ProcessId pid);
  bool read_clock_of(ProcessId pid, Process& process);

  std::string proc_;
  Instant time_ = Instant::min();
  Instant birth_of_new_;  // the time at which newly found processes are taken to have started
  std::map<ProcessId, Process> processes_;
  std::array<Queue, 2> queues_;  // the processes that are read often, and the rest
  std::map<std::string, std::set<ProcessId>>
      matches_;  // for each pattern that has been asked about
  Seconds background_cpu_time_{};
  // A child may live and end between two refreshes, and then shows only in the time that its parent
  // has reaped. This is the newly reaped time, less that of the ended processes already counted.
  Seconds uncounted_cpu_time_{};

  Instant next_listing_ = Instant::min();
  RecentPids recent_pids_;
  bool recent_pids_are_shown_ = true;
  bool others_hidden_ = false;
};

// The sensors that use the table name this thread, so that they share one table.
inline constexpr std::string_view kProcessesThread = "processes";

// The table of the calling sensor thread, refreshed for the query's time.
ProcessTable& current_processes(const Query& query);

}  // namespace ebbwork::rules
