// One process, as /proc shows it to any user. See proc(5).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rules/sensors/program_names.h"
#include "src/platform/clock.h"
#include "src/platform/system.h"

namespace ebbwork::rules {

struct ProcessStat {
  std::string comm;
  std::uint64_t start_ticks = 0;  // with the pid, tells one process from another
  std::uint64_t faults = 0;       // grows when it starts another program
  ProcessId parent = 0;
  Seconds cpu_time{};
  Seconds reaped_cpu_time{};  // of the children that it has waited for, and of theirs

  bool is_thread = false;  // and not its process's first, though the times are the whole process's
  bool is_kernel_thread = false;
  bool is_no_program = false;  // either of those, or a process that has ended

  // ebbwork, BOINC's own programs, and what runs at idle priority, as most of the client's tasks
  // do.
  bool is_background = false;
};

// By the name that /proc gives a process.
bool is_boinc_client(std::string_view comm);

// Whether a process is in the background, or was started by the BOINC client, as GPU tasks and
// wrappers at their higher priority are. `find` gives another process, or null.
bool is_background_work(const ProcessStat& stat,
                        const std::function<const ProcessStat*(ProcessId)>& find);

// `proc` is the path of /proc, here and below.
std::vector<ProcessId> list_pids(const std::string& proc);

// Nothing if there is no such process, or it is hidden.
std::optional<ProcessStat> read_stat(const std::string& proc, ProcessId pid);

// False in a PID namespace, as in Flatpak and Docker, and where /proc is mounted with hidepid.
bool shows_all_processes(const std::string& proc);

ProgramNames read_names(const std::string& proc, ProcessId pid, const ProcessStat& stat);

}  // namespace ebbwork::rules
