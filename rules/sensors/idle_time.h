#pragma once

#include "rules/language/values.h"
#include "rules/sensors/logind.h"
#include "src/platform/files.h"

namespace ebbwork::rules {

// The time since the user last touched the machine.
//
// Only a program on the user's desktop can know that. The idle_detect daemon is one, and publishes
// it in shared memory. Without it, there is what the desktop tells logind: that it has become idle
// or locked, which is some minutes after the last input. The terminals tell too, but only on a
// machine with no mouse: elsewhere they would pass off a user who is playing a game as one who is
// away.
class IdleTime {
public:
  // `root` holds dev, run and sys. May be kUnknown.
  double seconds(const fs::path& root, WallTime time);

  // The Unix time from which the desktop's user counts as away, or kUnknown.
  double input_by_desktop(const std::optional<DesktopSession>& desktop, double unix_time);

private:
  Logind logind_;
  double locked_since_ = kUnknown;  // logind does not say, so it is when that was first seen
};

}  // namespace ebbwork::rules
