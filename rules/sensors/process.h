// One process, as /proc shows it to any user. See proc(5).
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ebbwork/base/clock.h"
#include "ebbwork/rules/sensors/program_names.h"

namespace ebbwork::rules {

struct ProcessStat {
  std::string comm;
  std::uint64_t start_ticks = 0;  // with the pid, tells one process from another
  std::uint64_t faults = 0;       // grows when it starts another program
  Seconds cpu_time{};

  // A thread that is not its process's first, one of the kernel's, or a process that has ended.
  bool is_no_program = false;

  // ebbwork, the BOINC client, and what runs at idle priority, as the client's tasks do.
  bool is_background = false;
};

// `proc` is the path of /proc, here and below.
std::vector<pid_t> list_pids(const std::string& proc);

// Nothing if there is no such process, or it is hidden.
std::optional<ProcessStat> read_stat(const std::string& proc, pid_t pid);

ProgramNames read_names(const std::string& proc, pid_t pid, const ProcessStat& stat);

// /proc counts CPU time in ticks.
Seconds from_ticks(double ticks);

}  // namespace ebbwork::rules
