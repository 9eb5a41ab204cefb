#include "src/cli/places.h"

#include <fmt/format.h>

#include "governor/status.h"
#include "rules/stored.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// A project that is attached but has yet to run a task has no state directory.
void make_state_dirs(const fs::path& data_dir) {
  for (const fs::path& project : entries_of(data_dir / "projects")) {
    if (can_access(project / protocol::kStubName, kToFind))
      protocol::make_client_state_dir(data_dir, project.filename());
  }
}

Visits visit_dirs(const Arguments& args, bool writing, bool with_machines,
                  const std::function<void(const fs::path&)>& action) {
  const std::vector<fs::path> data_dirs = chosen_data_dirs(args);
  Visits visits;
  const auto visit = [&](const fs::path& state_dir) {
    try {
      if (writing) {
        make_folder(state_dir);
        require_access(state_dir, kToWrite | kToRun, "cannot write there");
      } else if (!is_available(state_dir, kToRead | kToRun)) {
        return;
      }
      action(state_dir);
      visits.succeeded.push_back(state_dir);
    } catch (const Error& error) {
      visits.failures.emplace_back(error.what());
    }
  };
  if (is_meant_offline(args)) visit(args.offline_state_dir());
  for (const fs::path& data_dir : data_dirs) {
    try {
      if (writing) make_state_dirs(data_dir);
      const std::vector<fs::path> state_dirs = protocol::client_state_dirs(data_dir);
      if (writing && state_dirs.empty() && !args.boinc_dir.empty()) {
        if (!with_machines)
          throw Error(data_dir.string() + ": no project there has ebbwork; see `ebbwork attach`");
        if (!protocol::is_data_dir(data_dir))
          throw Error(data_dir.string() + ": it is no BOINC client's data directory");
        protocol::make_machine_state_dir(data_dir);
      }
      const fs::path machine_dir = protocol::machine_state_dir(data_dir);
      if (with_machines && can_access(machine_dir, kToFind)) visit(machine_dir);
      std::ranges::for_each(state_dirs, visit);
    } catch (const Error& error) {
      visits.failures.emplace_back(error.what());
    }
  }
  return visits;
}

}  // namespace

std::vector<fs::path> chosen_data_dirs(const Arguments& args) {
  if (args.boinc_dir.empty()) {
    return args.state_dir.empty() ? known_data_dirs(args.offline_state_dir())
                                  : std::vector<fs::path>();
  }
  if (std::error_code denied; !fs::exists(args.boinc_dir, denied) && !denied) {
    throw InputError(args.boinc_dir, "there is no such folder");
  }
  return {fs::absolute(args.boinc_dir)};
}

bool follows_machine(const fs::path& state_dir) {
  return protocol::is_machine_state_dir(state_dir.parent_path()) &&
         !rules::has_own_rules(state_dir);
}

Visits for_each_state_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action) {
  return visit_dirs(args, writing, false, action);
}

Visits for_each_rules_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action) {
  return visit_dirs(args, writing, true, action);
}

fs::path likeliest_state_dir(const Arguments& args) {
  std::optional<fs::path> with_rules;
  const Visits visits = for_each_rules_dir(args, false, [&](const fs::path& dir) {
    if (!follows_machine(dir) &&
        (fs::exists(dir / rules::kActiveRules) || fs::exists(dir / governor::kSocketName)))
      with_rules = dir;
  });
  if (with_rules) return *with_rules;
  if (!visits.failures.empty()) throw Error(visits.failures.front());
  return visits.succeeded.empty() ? args.offline_state_dir() : visits.succeeded.back();
}

int Visits::report() const {
  for (const std::string& failure : failures) report_failure("ebbwork", Error(failure));
  return failures.empty() ? kExitDone : kExitFailed;
}

int Visits::report_change() {
  if (!failures.empty() && !succeeded.empty()) {
    failures.push_back(fmt::format(
        "the command has failed for the tasks there, and has reached only those of {}",
        fmt::join(std::vector<std::string>(succeeded.begin(), succeeded.end()), " and ")));
  }
  return report();
}

}  // namespace ebbwork::cli
