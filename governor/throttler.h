#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "governor/duty_cycle.h"
#include "governor/new_processes.h"
#include "governor/policy.h"
#include "governor/watchdog.h"

namespace ebbwork::governor {

// Carries a plan out on the processes of the tasks.
class Throttler : NonCopyable {
public:
  explicit Throttler(std::vector<int> efficiency_cores)
      : efficiency_cores_(std::move(efficiency_cores)) {}

  // Call it at least every two seconds. A task that is not among `controls` is released.
  void set_controls(const std::vector<TaskControl>& controls, Instant time);

  // Suspends and resumes what is due, and returns when to call again at the latest.
  Instant step(Instant time);

  // Whether the client has started a process since the last call, while tasks were being limited.
  bool take_news_of_client() { return std::exchange(client_has_news_, false); }

  // The ids of those among `tasks` that have had a process which cannot be suspended.
  const std::set<std::string>& out_of_reach(const std::vector<ClientTask>& tasks);

private:
  struct Entry {
    ClientTask task;
    Instant first_seen;
    TaskProcesses processes;
    bool is_limited = false;
    bool spares_main = false;
    Instant held_since = kNever;
    DutyCycle cycle;
    Instant next_change = kNever;
  };

  void update(Entry& entry, const TaskControl& control, Instant time);
  void find_processes(Instant time);
  void tell_watchdog();

  std::vector<int> efficiency_cores_;
  CoreSets cores_;
  Watchdog watchdog_;                                   // it must outlast the entries
  std::map<std::pair<int, ProcessId>, Entry> entries_;  // by slot and first process
  std::set<std::string> out_of_reach_;
  std::set<std::string> not_found_;  // those of them whose first process has not been found
  NewProcesses new_processes_;
  Instant next_search_ = kNever;
  bool watchdog_is_behind_ = false;
  bool client_has_news_ = false;
};

}  // namespace ebbwork::governor
