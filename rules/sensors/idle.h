#pragma once

#include "ebbwork/base/files.h"

namespace ebbwork::rules {

// The seconds since the user last touched the machine whose file system is at `root`, or kUnknown.
//
// Only a program on the user's desktop can know that. BOINC's idle-detection daemon is one, and
// publishes it in shared memory. Without it, the terminals tell, but only on a machine with no
// mouse: elsewhere they would pass off a user who is playing a game as one who is away.
double idle_seconds(const fs::path& root, WallTime time);

}  // namespace ebbwork::rules
