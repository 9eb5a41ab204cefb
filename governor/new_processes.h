#pragma once

#include <set>
#include <utility>
#include <vector>

#include "rules/sensors/process.h"

namespace ebbwork::governor {

// Finds the processes that have started since the last look. Reading all of /proc would cost too
// much, so it tries only the ids that have been handed out meanwhile, unless there are many.
class NewProcesses {
public:
  // They come in the order in which they started, so a parent comes before its children. A process
  // may come up twice.
  std::vector<std::pair<ProcessId, rules::ProcessStat>> look(Instant time);

  // Makes the next look give all processes.
  void forget() { *this = {}; }

private:
  rules::RecentPids recent_pids_;
  std::set<ProcessId> listed_;
  Instant next_listing_ = Instant::min();
};

}  // namespace ebbwork::governor
