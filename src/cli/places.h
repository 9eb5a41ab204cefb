// The state directories that a command is meant for.
#pragma once

#include <functional>
#include <vector>

#include "src/cli/commands.h"

namespace ebbwork::cli {

// These are the ones that --state-dir and --boinc-dir name. Without either flag, they are the
// offline state directory and every known client's data directory.
struct Places {
  std::optional<fs::path> offline;
  std::vector<fs::path> data_dirs;

  // Throws InputError if --boinc-dir names no folder.
  static Places of(const Arguments& args);
};

struct Visits {
  std::vector<fs::path> succeeded;
  std::vector<std::string> failures;

  // Prints the failures, and returns the exit status.
  [[nodiscard]] int report() const;
  // The same, for a command that was to change every state directory. After a failure, it also says
  // which of them have been changed all the same.
  [[nodiscard]] int report_change();
};

// Calls `action` for the offline state directory among those places, and for that of each project
// which has ebbwork. With `writing`, they are created first; without, missing ones are skipped.
// An Error in one of them does not keep the others from being visited.
Visits for_each_state_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action);

}  // namespace ebbwork::cli
