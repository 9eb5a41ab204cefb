// One process, as /proc shows it to any user. See proc(5).
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rules/sensors/program_names.h"
#include "src/platform/clock.h"
#include "src/platform/system.h"

namespace ebbwork::rules {

struct ProcessStat {
  std::string comm;
  std::int64_t start_ticks = 0;  // tells apart two processes that had the same pid
  std::int64_t faults = 0;       // page faults, which grow when it starts another program
  ProcessId parent = 0;
  Seconds cpu_time{};
  Seconds reaped_cpu_time{};  // of the descendants that have ended and been waited for

  bool is_thread = false;  // a secondary thread, whose times are those of its whole process
  bool is_kernel_thread = false;
  bool is_no_program = false;  // either of those, or a process that has ended

  // True for ebbwork, for BOINC's own programs, and for whatever runs at idle priority, as most of
  // the client's tasks do.
  bool is_background = false;
};

// `comm` is the name that /proc gives a process.
bool is_boinc_client(std::string_view comm);

// Whether a process is in the background, or descends from the BOINC client. The latter covers GPU
// tasks and wrappers, which run at a higher priority. `processes` maps pids to their ProcessStat.
bool is_background_work(const ProcessStat& stat, const auto& processes) {
  // Pids are reused, so records of different ages can form a loop.
  constexpr int kMostGenerations = 32;
  auto ancestor = processes.find(stat.parent);
  for (int i = 0; i < kMostGenerations && ancestor != processes.end(); ++i) {
    if (is_boinc_client(ancestor->second.comm)) return true;
    ancestor = processes.find(ancestor->second.parent);
  }
  return stat.is_background;
}

// `proc` is the path of /proc, here and below.
std::set<ProcessId> list_pids(const std::string& proc);

// The pids that have been handed out lately, to processes or threads. Trying each of them costs
// much less than listing /proc. In some containers none ever shows.
class RecentPids {
public:
  // A pid is handed out before its process appears, so each comes up in two calls. Returns nothing
  // at the first call, and when there are too many.
  std::optional<std::vector<ProcessId>> take(const std::string& proc);

  [[nodiscard]] bool any_since_taken(const std::string& proc) const;

private:
  ProcessId last_ = 0;
  ProcessId earlier_last_ = 0;
};

// Returns nothing if there is no such process, or it is hidden.
std::optional<ProcessStat> read_stat(const std::string& proc, ProcessId pid);

// False in a PID namespace, as in Flatpak and Docker, and where /proc is mounted with hidepid.
bool shows_all_processes(const std::string& proc);

ProgramNames read_names(const std::string& proc, ProcessId pid, const ProcessStat& stat);

}  // namespace ebbwork::rules
