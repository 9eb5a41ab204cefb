#pragma once

#include <map>

#include "dispatcher/gpu/fleet.h"
#include "dispatcher/starvation.h"

namespace ebbwork::dispatcher {

// Works out what to tell each stub of what holds its task back.
class Restraints {
public:
  struct Situation {
    const Stakes& stakes;
    const rules::Limits& limits;
    const Allotment& allotment;
    const Fleet& fleet;
  };

  // Call before of(), whenever anything has changed. Returns when to call again at the latest.
  Instant update(const Situation& situation, Instant time);

  [[nodiscard]] protocol::Restraint of(TaskId task, const protocol::Grant& grant,
                                       const Situation& situation) const;

private:
  Starvation starvation_;
};

}  // namespace ebbwork::dispatcher
