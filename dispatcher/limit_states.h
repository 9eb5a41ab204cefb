#pragma once

#include <map>

#include "dispatcher/gpu/gpu_manager.h"
#include "dispatcher/starvation.h"

namespace ebbwork::dispatcher {

// Works out what to tell each stub of what holds its task back.
class LimitStates {
public:
  struct Situation {
    const ResourcesByTask& resources;
    const rules::Limits& limits;
    const Allocation& allocation;
    const GpuManager& gpus;
  };

  // Call before of(), whenever anything has changed. Returns when to call again at the latest.
  Instant update(const Situation& situation, Instant time);

  [[nodiscard]] protocol::LimitState of(TaskId task, const protocol::Grant& grant,
                                        const Situation& situation) const;

private:
  Starvation starvation_;
};

}  // namespace ebbwork::dispatcher
