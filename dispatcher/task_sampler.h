#pragma once

#include <map>

#include "dispatcher/allocation.h"
#include "history/tally.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {

// Follows the dispatcher's tasks, and describes them for the history. It is told the time.
class TaskSampler {
public:
  // `project` is the name of its folder, or empty without a BOINC client.
  explicit TaskSampler(std::string project) : project_(std::move(project)) {}

  // Call it for each task whenever that may be about to go.
  void follow(TaskId id, const rules::App& app, const protocol::LimitState& limit_state,
              const protocol::Progress& progress, bool has_ended);

  // Whether it is time for a sample, or tasks have come or gone.
  [[nodiscard]] bool is_due(const ResourcesByTask& resources, Instant time) const;
  [[nodiscard]] Instant next_wake() const { return tasks_.empty() ? kNever : next_sample_; }

  // A task that is not among `resources` has gone.
  std::vector<history::TaskSample> sample(const ResourcesByTask& resources,
                                          const rules::Limits& limits, const Allocation& allocation,
                                          Instant time);

private:
  struct Followed {
    history::TaskSample last;
    protocol::LimitState limit_state = {};
    Seconds cpu_time{};
    Seconds sampled_cpu_time{};
  };

  std::string project_;
  std::map<TaskId, Followed> tasks_;
  Instant next_sample_;
};

}  // namespace ebbwork::dispatcher
