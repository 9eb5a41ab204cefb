#pragma once

#include <list>
#include <optional>
#include <tuple>
#include <vector>

#include "governor/client_task.h"
#include "rules/sensors/process.h"
#include "src/base/non_copyable.h"
#include "src/platform/other_process.h"

namespace ebbwork::governor {

// The efficiency cores, and the cores that tasks have otherwise. Both are empty if the CPU has
// none.
struct CoreSets {
  std::vector<int> usual;
  std::vector<int> confined;

  static auto fields(auto& self) { return std::tie(self.usual, self.confined); }
};

// What has been done to a process, for the watchdog to undo.
struct ProcessChange {
  std::int32_t pid = 0;
  std::int64_t start_ticks = 0;
  bool may_be_suspended = false;
  bool is_confined = false;

  static auto fields(auto& self) {
    return std::tie(self.pid, self.start_ticks, self.may_be_suspended, self.is_confined);
  }
};

// Gives nothing unless the process with that id is still the one that started at that time.
std::optional<OtherProcess> open_process(ProcessId pid, std::int64_t start_ticks);

// The processes of one task. The destructor undoes all that has been done to them.
class TaskProcesses : NonCopyable {
public:
  ~TaskProcesses() { release(); }

  // Takes the process that the client names, if it is a child of the client that works in the
  // task's slot. It returns whether the task now has its first process.
  bool find_main(const ClientTask& task);

  // Takes a process if its parent is one of the task's, and returns whether it did.
  bool adopt(ProcessId pid, const rules::ProcessStat& stat);

  [[nodiscard]] bool has_main() const { return !members_.empty(); }
  [[nodiscard]] bool is_out_of_reach() const { return is_out_of_reach_; }

  // With `spares_main`, the first process runs either way. It returns whether list_changes() would
  // now say something else.
  bool set_running(bool running, bool spares_main);
  void set_confined(bool confined, const CoreSets& cores);

  // Lets them all run on their usual cores, until they are next suspended or confined.
  void release();

  void list_changes(std::vector<ProcessChange>& changes) const;

private:
  struct Member {
    OtherProcess process;
    std::int64_t start_ticks = 0;
    bool is_suspended = false;
    bool was_suspended_by_others = false;  // when we last meant to suspend it
  };

  bool add(ProcessId pid, const rules::ProcessStat& stat);
  bool suspend(Member& member);

  std::list<Member> members_;  // each comes after its parent
  std::optional<CoreSets> confinement_;
  bool is_out_of_reach_ = false;
};

}  // namespace ebbwork::governor
