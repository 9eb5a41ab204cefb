#include "governor/new_processes.h"

#include <algorithm>
#include <iterator>

namespace ebbwork::governor {

std::vector<std::pair<ProcessId, rules::ProcessStat>> NewProcesses::look(Instant time) {
  constexpr Seconds kListingInterval{10};

  const std::optional<std::vector<ProcessId>> recent = recent_pids_.take("/proc");
  std::vector<ProcessId> pids = recent.value_or(std::vector<ProcessId>());
  if (!recent || time >= next_listing_) {
    std::set<ProcessId> present = rules::list_pids("/proc");
    std::ranges::set_difference(present, listed_, std::back_inserter(pids));
    listed_ = std::move(present);
    next_listing_ = time + kListingInterval;
  }

  std::vector<std::pair<ProcessId, rules::ProcessStat>> found;
  for (const ProcessId pid : pids) {
    std::optional<rules::ProcessStat> stat = rules::read_stat("/proc", pid);
    if (stat && !stat->is_no_program) found.emplace_back(pid, std::move(*stat));
  }
  std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.second.start_ticks; });
  return found;
}

}  // namespace ebbwork::governor
