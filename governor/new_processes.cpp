#include "governor/new_processes.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace ebbwork::governor {

std::vector<std::pair<ProcessId, rules::ProcessStat>> NewProcesses::look(Instant time) {
  constexpr ProcessId kMostPidsTried = 128;
  constexpr Seconds kListingInterval{10};

  // An id is handed out before its process appears, so each is tried twice.
  const ProcessId last = rules::last_pid("/proc");
  const ProcessId tried = std::exchange(earlier_last_pid_, last_pid_ > 0 ? last_pid_ : last);
  last_pid_ = last;
  const bool few = tried > 0 && last >= tried && last - tried <= kMostPidsTried;
  std::vector<ProcessId> pids(few ? last - tried : 0);
  std::iota(pids.begin(), pids.end(), tried + 1);
  if (!few || time >= next_listing_) {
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
