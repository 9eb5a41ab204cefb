#pragma once

#include <set>

#include "src/cli/offline/results.h"

namespace ebbwork::cli {

// Runs a task for each input, reports on them, and returns the exit status of `ebbwork run`.
//
// Other commands may be working through the same inputs. Each task goes to the first that locks its
// slot. A command that has nothing else left keeps trying those locks, so that it takes over from
// one that dies, and ends only when all tasks have.
int run_tasks(const RunContext& context, const InputList& inputs, std::set<int> gpus);

}  // namespace ebbwork::cli
