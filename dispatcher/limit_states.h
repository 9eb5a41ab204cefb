#pragma once

#include <map>

#include "dispatcher/starvation.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {

// Works out what to tell each stub about whatever holds its task back.
class LimitStates {
public:
  // Call it whenever anything has changed. It returns when to call again at the latest.
  Instant update(const ResourcesByTask& resources, const rules::Limits& limits,
                 const Allocation& allocation, Instant time);

  // The task must have been in the last update().
  [[nodiscard]] const protocol::LimitState& of(TaskId task) const { return states_.at(task); }

private:
  [[nodiscard]] protocol::LimitState state_of(TaskId id, const TaskResources& task,
                                              const rules::Limits& limits,
                                              const Allocation& allocation) const;

  Starvation starvation_;
  std::map<TaskId, protocol::LimitState> states_;
};

}  // namespace ebbwork::dispatcher
