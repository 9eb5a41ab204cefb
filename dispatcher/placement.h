#pragma once

#include "dispatcher/allocation.h"

namespace ebbwork::dispatcher {

// Applies pooled placement. Tasks trade their shares of devices, so that each gets more of the
// device on which it does best compared with the others. The rate of exchange leaves both sides
// faster than before, so no task falls behind the deadline that the client planned for. A twentieth
// of each device goes to the tasks whose speed on it is not known, so that it can be measured.
// Throttled shares stay as they are.
void pool_devices(const ResourcesByTask& resources, Allocation& allocation);

}  // namespace ebbwork::dispatcher
