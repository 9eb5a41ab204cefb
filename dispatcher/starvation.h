#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "dispatcher/allocation.h"
#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// Says when a task that the rules have stopped should hand its grant back, and for how long.
//
// The wait counts from when the task's app was stopped, so the next task that the client tries does
// not sit through it again. Nor does one that comes back and finds nothing changed.
class Starvation {
public:
  struct HandBack {
    Seconds waited;
    Seconds return_after;
  };

  // The app's limits do not tell whether a task that holds a GPU is stopped; `stopped_on_gpus`
  // does.
  void update(const ResourcesByTask& resources, const rules::Limits& limits, Instant time,
              const std::set<TaskId>& stopped_on_gpus = {});

  // Nothing unless it is time.
  [[nodiscard]] std::optional<HandBack> hand_back(TaskId task) const;

  // When it will be for the next task.
  [[nodiscard]] Instant next_wake() const;

private:
  // Of one app's tasks on CPUs, or on GPUs.
  struct Stoppage {
    Instant start;
    std::set<std::uint64_t> gone = {};  // the identities of the tasks that have handed back
    double largest_pool = 1;
  };
  struct Wait {
    Seconds earlier{};  // in the task's last run, if it has been stopped ever since
    Instant start = kNever;
    Instant end = kNever;
    std::optional<HandBack> hand_back = std::nullopt;
  };

  Instant time_;
  std::map<std::string, Stoppage> stoppages_;
  std::map<TaskId, Wait> tasks_;
};

}  // namespace ebbwork::dispatcher
