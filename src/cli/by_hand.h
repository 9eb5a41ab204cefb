// The limits that commands set, whatever the rules say.
#pragma once

#include "src/cli/places.h"

namespace ebbwork::cli {

struct ManualChange {
  Visits visits;
  std::string text;  // with a line for each place
};

// `end` may be rules::kUntilResumed.
ManualChange pause_until(WallTime end, const Arguments& args);

// In each place, it ends the pause. Where there is none, it ends the throttle.
ManualChange resume_work(const Arguments& args);

}  // namespace ebbwork::cli
