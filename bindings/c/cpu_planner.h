#pragma once

#include "src/planner/planner.h"

namespace ebbwork::bindings {

// Chooses by the user's wisdom where there is any, and otherwise by estimates. It holds no trials,
// so that a program's first call is as quick as the next. Any thread may use it.
const planner::Planner& cpu_planner();

}  // namespace ebbwork::bindings
