#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "governor/client_link.h"
#include "governor/suspension.h"
#include "rules/rule_thread.h"

namespace ebbwork::governor {

// What to do with one task's processes.
struct TaskControl {
  const ClientTask* task = nullptr;
  double share = 1;          // of the time in which they are left to run
  bool spares_main = false;  // the task's first process runs all the time
  bool is_confined = false;  // to the efficiency cores
};

// The pointers lead into the report that the plan was made from.
struct Plan {
  std::vector<LimitedTask> tasks;     // those that the client wants to run
  std::vector<TaskControl> controls;  // for every process of another project's task
  bool suspend_all_work = false;
  bool suspend_gpu_work = false;

  double granted_cpus = 0;
  rules::MachineShare machine;
};

// The tasks as the rules have to know them.
rules::RuleThread::Pool pool_of(const std::vector<ClientTask>& tasks);

// Turns the limits into a plan. It touches neither processes nor the client, and is told the time.
class Policy {
public:
  // `out_of_reach` has the ids of the tasks that have a process which cannot be suspended.
  Plan decide(const ClientLink::Report& report, const std::set<std::string>& out_of_reach,
              const rules::Limits& limits, Instant time);

private:
  // What has to be remembered of a task.
  struct History {
    Instant last_wanted = Instant::min();
    Instant suspended_since = kNever;
    bool was_limited = false;  // by signals, since the client last let it run
    Seconds time_limit = Seconds::max();
    bool is_short_of_time = false;
  };

  void update_histories(const std::vector<ClientTask>& tasks, Instant time);
  [[nodiscard]] bool is_wanted(const ClientTask& task, Instant time) const;
  [[nodiscard]] Method method_for(const ClientTask& task,
                                  const std::set<std::string>& out_of_reach) const;
  [[nodiscard]] bool allows_others(const TaskFacts& task, const rules::Limits& limits) const;
  void plan_suspensions(Plan& plan, const ClientLink::Report& report, const rules::Limits& limits,
                        Instant time);
  TaskControl control_for(const LimitedTask& limited, const Plan& plan,
                          const ClientLink::Report& report, Instant time);

  std::map<std::string, History> histories_;  // by the task's id
  std::set<int> gpus_seen_;
  SuspensionPolicy all_work_;
  SuspensionPolicy gpu_work_;
  bool gpu_work_is_suspended_ = false;
};

}  // namespace ebbwork::governor
