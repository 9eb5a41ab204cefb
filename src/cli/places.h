// The state directories that a command is meant for.
#pragma once

#include <functional>
#include <vector>

#include "src/cli/commands.h"

namespace ebbwork::cli {

// A command is meant for the places that --state-dir and --boinc-dir name. Without either flag, it
// is meant for the offline state directory and for every known client. Throws InputError if
// --boinc-dir names no folder.
std::vector<fs::path> chosen_data_dirs(const Arguments& args);
inline bool is_meant_offline(const Arguments& args) {
  return args.boinc_dir.empty() || !args.state_dir.empty();
}

// Whether it is a project's state directory, and has no rules of its own.
bool follows_machine(const fs::path& state_dir);

// The one whose rules a command should show: the last that has rules, or else the last of all. The
// clients' ones come last.
fs::path likeliest_state_dir(const Arguments& args);

struct Visits {
  std::vector<fs::path> succeeded;
  std::vector<std::string> failures;

  // Prints the failures, and returns the exit status.
  [[nodiscard]] int report() const;
  // The same, for a command that was to change every state directory. After a failure, it also says
  // which of them have been changed all the same.
  [[nodiscard]] int report_change();
};

// Calls `action` for the offline state directory, if the command is meant for it, and for that of
// each project which has ebbwork. With `writing`, they are created first; without, missing ones are
// skipped. An Error in one of them does not keep the others from being visited.
Visits for_each_state_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action);

// The same for the commands about rules. It also visits each client's machine state directory, just
// before those of its projects. That is created only for a client that --boinc-dir names.
Visits for_each_rules_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action);

}  // namespace ebbwork::cli
