#pragma once

#include <map>
#include <string>

#include "ebbwork/base/clock.h"
#include "ebbwork/dispatcher/allotment.h"

namespace ebbwork::dispatcher {

// Says when a task that the rules have stopped should hand its grant back.
//
// The wait counts from when the task's app was stopped, so the next task that the client tries does
// not sit through it again. Nor does one that comes back and finds nothing changed.
class Starvation {
public:
  void update(const Stakes& stakes, const rules::Limits& limits, Instant time);

  [[nodiscard]] bool starved(TaskId task) const;

  // When the next task will be.
  [[nodiscard]] Instant next_wake() const;

private:
  struct Wait {
    bool returning = false;
    Instant start = kNever;
    Instant end = kNever;
  };

  Instant time_;
  std::map<std::string, Instant> stopped_since_;  // by app
  std::map<TaskId, Wait> tasks_;
};

}  // namespace ebbwork::dispatcher
