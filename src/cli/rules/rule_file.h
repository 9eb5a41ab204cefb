#pragma once

#include <string>

#include "rules/limits.h"
#include "rules/profiles.h"
#include "rules/rulebook.h"
#include "rules/sensors/assumptions.h"
#include "src/cli/commands.h"

namespace ebbwork::cli {

// The rule file or the shipped profile that the user has named, after it has been compiled.
struct RuleFile {
  fs::path path;                            // for a profile, its name
  const rules::Profile* profile = nullptr;  // null for a file
  rules::Bundle bundle;
  rules::ClientApps client_apps;  // of the clients that the command is meant for
  rules::Compiled compiled;

  // The name means a file if it looks like a path, or if there is a file of that name. Throws
  // InputError, which is a RuleError if the mistake has a place in the file.
  explicit RuleFile(const Arguments& args);

  // These two print to standard error. An empty file is valid, but a failed save also leaves one.
  void print_warnings() const;
  void note_if_empty() const;

  // Each of these uses up the compiled program.
  rules::Interpreter interpreter();
  rules::RuleResult evaluate(const Arguments& args);
};

// This machine's sensors, with the readings that --assume makes up.
struct Conditions {
  rules::Machine machine;
  rules::Assumptions sensors{machine};
  rules::Moment moment{static_cast<double>(device::usable_cores())};

  explicit Conditions(const Arguments& args) {
    for (const std::string& assumption : args.assumptions) sensors.add(assumption);
  }
};

// The apps for which the client of that state directory has tasks, if it is a machine's.
std::vector<rules::App> apps_with_tasks(const fs::path& state_dir);

// Checks the rules and puts them in force, as `ebbwork rules use` does. `remark` ends its report.
int put_in_force(RuleFile source, const Arguments& args, std::string_view remark);

// The limits that a state directory's rules and pause set at this moment.
rules::RuleResult evaluate_active_rules(const Arguments& args, const fs::path& state_dir);

// Checks the rules that `run` or `govern` is to follow, and returns the file to pass on. That
// is empty without --rules, since the tasks then follow the state directory's own rules.
fs::path rules_for_run(const Arguments& args);

}  // namespace ebbwork::cli
