// The state directories that a command is meant for.
#pragma once

#include <functional>
#include <vector>

#include "ebbwork/cli/commands.h"

namespace ebbwork::cli {

// Calls `action` for the one that --state-dir names; or else for that of each project which has
// ebbwork, in the client that --boinc-dir names; or else for the offline one and those of every
// known client. With `writing`, they are created; without, those that do not exist are passed over.
//
// A place that fails does not keep the others from their turn. Returns the failures.
std::vector<std::string> for_each_state_dir(const CommonOptions& common, bool writing,
                                            const std::function<void(const fs::path&)>& action);

// Prints them, and returns the exit status.
int report_failures(const std::vector<std::string>& failures);

}  // namespace ebbwork::cli
