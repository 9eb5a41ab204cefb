#pragma once

#include "stub/client.h"

namespace ebbwork::stub {

// Returns the elapsed time at which the client fails the task. If several app versions could be the
// task's, it takes the shortest limit. The client divides the task's bound by the speed of its app
// version, which it gives only in its state file.
Seconds find_time_limit(const Assignment& assignment);

}  // namespace ebbwork::stub
