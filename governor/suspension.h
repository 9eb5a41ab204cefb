// When to suspend work through the client, which can only suspend all work, or all work on GPUs.
#pragma once

#include <map>
#include <span>
#include <string>

#include "governor/client_task.h"
#include "governor/status.h"

namespace ebbwork::governor {

// A task that is to run, with what the rules allow it.
struct LimitedTask {
  const ClientTask* task = nullptr;
  TaskLimit limit;
  bool others_could_run = false;  // it is stopped, but the rules would allow some other task
};

// Decides for one of those two kinds of work. There are two reasons to suspend it: all its tasks
// have been stopped for a long time, or one of them can be limited in no other way. In the second
// case it alternates between work and rest.
class SuspensionPolicy {
public:
  // `tasks` are those of that kind. `share` is the part of the time in which the client may let
  // them run, and `patience` is how long they must all have been stopped.
  bool should_suspend(std::span<const LimitedTask> tasks, double share, Seconds patience,
                      Instant time);

  // Whether a rest is long overdue, because some task has saved no checkpoint.
  [[nodiscard]] bool is_overdue() const;

private:
  [[nodiscard]] bool is_long_pause(std::span<const LimitedTask> tasks, Seconds patience) const;
  void alternate(std::span<const LimitedTask> tasks, double share, Seconds elapsed);
  [[nodiscard]] bool would_lose_work(const LimitedTask& limited) const;

  Instant time_ = kNever;
  Instant stopped_since_ = kNever;

  bool is_resting_ = false;
  Seconds excess_work_{};                       // beyond the share
  std::map<std::string, Seconds> checkpoints_;  // the tasks' last ones, when the last rest ended
};

}  // namespace ebbwork::governor
