#pragma once

#include "dispatcher/allocation.h"

namespace ebbwork::dispatcher {

// Pooled placement. Tasks trade their shares of devices, each for the one on which it does best
// compared with the other task. The price leaves both faster than before, so no task falls behind
// the deadline that the client planned for. A twentieth of each device goes to the tasks whose
// speed there is not known. Throttled shares stay as they are.
void pool_devices(const ResourcesByTask& resources, Allocation& allocation);

}  // namespace ebbwork::dispatcher
