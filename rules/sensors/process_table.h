#pragma once

#include <map>
#include <set>
#include <string>

#include "rules/sensors/process.h"

namespace ebbwork::rules {

// The machine's programs, kept up to date several times a second at little cost.
//
// Listing /proc takes 2 µs for each process and reading one of its files 10 µs, so neither is done
// for all of them each time. /proc/loadavg gives the last pid handed out, and only the pids since
// the last look are tried. A process that turns into another program keeps its pid, so each is
// also read again: young ones and shells often, the others in turn.
class ProcessTable {
public:
  explicit ProcessTable(std::string proc) : proc_(std::move(proc)) {}

  // Does nothing if it has already been called with this time.
  void refresh(Instant time);

  // 1, 0, or kUnknown if none is seen but some processes are hidden.
  double running(const std::string& pattern);

  // A total that only grows, of the CPU time used by background work.
  Seconds background_cpu_time();

private:
  struct Process {
    ProcessStat stat;
    ProgramNames names;
    Instant born;
    Instant visited;
    Instant due;
    bool is_background = false;
  };
  using Queue = std::set<std::pair<Instant, ProcessId>>;  // by when each is due to be read again

  [[nodiscard]] ProcessId last_pid() const;
  void discover();
  bool list_all();
  void revisit(Queue& queue);
  void visit(ProcessId pid);
  void count_cpu_time(Process& process, const ProcessStat& stat);
  void rename(ProcessId pid, Process& process);
  void schedule(ProcessId pid, Process& process);
  void unschedule(ProcessId pid, const Process& process);
  void forget(ProcessId pid);

  std::string proc_;
  Instant time_ = Instant::min();
  Instant newcomers_born_;
  std::map<ProcessId, Process> processes_;
  Queue urgent_;
  Queue leisurely_;
  std::map<std::string, std::set<ProcessId>>
      matches_;  // for each pattern that has been asked about
  Seconds background_cpu_time_{};
  // Since the total was last asked for: the time of the children that background processes have
  // waited for, and that of the background processes which have ended.
  Seconds reaped_cpu_time_{};
  Seconds ended_cpu_time_{};

  Instant next_listing_ = Instant::min();
  ProcessId last_pid_ = 0;
  ProcessId earlier_last_pid_ = 0;
  bool last_pid_is_sound_ = true;
  bool others_hidden_ = false;
};

}  // namespace ebbwork::rules
