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
// The wait counts from the time when the task's app was stopped. So the next task that the client
// tries does not wait all over again, and nor does a task that comes back and is still stopped.
class Starvation {
public:
  struct HandBack {
    Seconds waited;
    Seconds return_after;
  };

  // `stopped_on_gpus` lists the stopped tasks that hold a GPU, because their apps' limits alone do
  // not show that.
  void update(const ResourcesByTask& resources, const rules::Limits& limits, Instant time,
              const std::set<TaskId>& stopped_on_gpus = {});

  // It gives nothing unless the task should hand its grant back now.
  [[nodiscard]] std::optional<HandBack> hand_back(TaskId task) const;

  // The next time at which a task will have waited long enough.
  [[nodiscard]] Instant next_wake() const;

private:
  // A period in which one app's tasks on CPUs, or its tasks on GPUs, have been stopped.
  struct Stoppage {
    Instant start;
    std::set<std::uint64_t> gone = {};  // the identities of the tasks that have handed back
    double largest_pool = 1;
  };
  struct Wait {
    Seconds earlier{};  // its wait in its last run, if it has been stopped ever since
    Instant start = kNever;
    Instant end = kNever;
    std::optional<HandBack> hand_back = std::nullopt;
  };

  Instant time_;
  std::map<std::string, Stoppage> stoppages_;
  std::map<TaskId, Wait> tasks_;
};

}  // namespace ebbwork::dispatcher
