// The state directories that a command is meant for.
#pragma once

#include <functional>
#include <vector>

#include "src/cli/commands.h"

namespace ebbwork::cli {

// Those that --state-dir and --boinc-dir name; or else the offline one and every known client.
struct Places {
  std::optional<fs::path> offline;
  std::vector<fs::path> data_dirs;

  // Throws InputError if --boinc-dir names no folder.
  static Places of(const CommonOptions& common);
};

// Calls `action` for the offline one of those places, and for that of each project which has
// ebbwork. With `writing`, they are created; without, those that do not exist are passed over.
//
// A place that fails does not keep the others from their turn. Returns the failures.
std::vector<std::string> for_each_state_dir(const CommonOptions& common, bool writing,
                                            const std::function<void(const fs::path&)>& action);

// Prints them, and returns the exit status.
int report_failures(const std::vector<std::string>& failures);

}  // namespace ebbwork::cli
