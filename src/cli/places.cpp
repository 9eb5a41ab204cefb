#include "src/cli/places.h"

#include <fmt/format.h>


#include "src/cli/boinc/data_dirs.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// A project that is attached but has yet to run a task has no state directory.
void make_state_dirs(const fs::path& data_dir) {
  for (const fs::path& project : entries_of(data_dir / "projects")) {
    if (can_access(project / protocol::kStubName, kToFind)) protocol::make_client_state_dir(data_dir, project.filename());
  }
}

}  // namespace

Places Places::of(const Arguments& args) {
  if (std::error_code denied; !args.boinc_dir.empty() && !fs::exists(args.boinc_dir, denied) && !denied) {
    throw InputError(args.boinc_dir, "there is no such folder");
  }
  if (args.state_dir.empty() && args.boinc_dir.empty()) {
    return {args.offline_state_dir(), known_data_dirs(args.offline_state_dir())};
  }
  Places places;
  if (!args.state_dir.empty()) places.offline = args.offline_state_dir();
  if (!args.boinc_dir.empty()) places.data_dirs = {fs::absolute(args.boinc_dir)};
  return places;
}

Visits for_each_state_dir(const Arguments& args, bool writing,
                          const std::function<void(const fs::path&)>& action) {
  const Places places = Places::of(args);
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
  if (places.offline) visit(*places.offline);
  for (const fs::path& data_dir : places.data_dirs) {
    try {
      if (writing) make_state_dirs(data_dir);
      const std::vector<fs::path> state_dirs = protocol::client_state_dirs(data_dir);
      if (writing && state_dirs.empty() && !args.boinc_dir.empty()) {
        throw Error(data_dir.string() + ": no project there has ebbwork; see `ebbwork attach`");
      }
      std::ranges::for_each(state_dirs, visit);
    } catch (const Error& error) {
      visits.failures.emplace_back(error.what());
    }
  }
  return visits;
}

int Visits::report() const {
  for (const std::string& failure : failures) report_failure("ebbwork", Error(failure));
  return failures.empty() ? kExitDone : kExitFailed;
}

int Visits::report_change() {
  if (!failures.empty() && !succeeded.empty()) {
    const std::vector<std::string> names(succeeded.begin(), succeeded.end());
    failures.push_back(
        fmt::format("the command has failed for the tasks there, and has reached only those of {}",
                    fmt::join(names, " and ")));
  }
  return report();
}

}  // namespace ebbwork::cli
