#pragma once

#include "stub/client.h"

namespace ebbwork::stub {

// The elapsed time at which the client fails the task; in doubt, the shorter. The client divides
// the task's bound by the speed of its app version, which it gives only in its state file.
Seconds find_time_limit(const Assignment& assignment);

}  // namespace ebbwork::stub
