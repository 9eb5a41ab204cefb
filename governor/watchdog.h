// If the governor ends, the kernel resumes the tasks that it had suspended. The watchdog is a
// second process that does the rest: it resumes them if the governor hangs or is itself suspended,
// and in either case it gives them their cores back.
#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "governor/task_processes.h"
#include "src/ipc/channel.h"

namespace ebbwork::governor {

inline constexpr std::string_view kWatchdogFlag = "--watchdog";

// All that is to be undone.
struct Changes {
  std::vector<ProcessChange> processes;
  CoreSets cores;

  static auto fields(auto& self) { return std::tie(self.processes, self.cores); }
};

struct Undone {};

// The governor's side.
class Watchdog {
public:
  // Call it at least every two seconds, and after a further process has been changed. It starts the
  // watchdog if that is not running, and returns whether that has undone the earlier changes.
  bool tell(const Changes& changes);

private:
  std::optional<Child> process_;
  ipc::Channel<Changes, Undone> channel_;
  Instant next_start_ = Instant::min();
};

// The whole of the watchdog's own process.
void run_watchdog();

}  // namespace ebbwork::governor
