#pragma once

#include "governor/policy.h"
#include "history/tally.h"

namespace ebbwork::governor {

// Describes the client's tasks for the history, given its last two reports and the plan for the
// later one. It leaves ebbwork's own tasks to their dispatcher, except while they have no process.
std::vector<history::TaskSample> sample_tasks(const ClientLink::Report& before,
                                              const ClientLink::Report& report, const Plan& plan);

}  // namespace ebbwork::governor
