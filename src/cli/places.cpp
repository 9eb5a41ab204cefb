#include "src/cli/places.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "src/cli/boinc/data_dirs.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// A project that is attached but has yet to run a task has no state directory.
void make_state_dirs(const fs::path& data_dir) {
  std::error_code ignored;
  for (fs::directory_iterator project(data_dir / "projects", ignored), end; project != end;
       project.increment(ignored)) {
    if (fs::exists(project->path() / protocol::kStubName, ignored)) {
      protocol::make_client_state_dir(data_dir, project->path().filename());
    }
  }
}

// False if there is nothing to read. Throws Error, with the cure, if the user is kept out.
bool usable(const fs::path& state_dir, bool writing) {
  if (writing) make_folder(state_dir);
  if (access(state_dir.c_str(), writing ? W_OK | X_OK : R_OK | X_OK) == 0) return true;
  if (errno == EACCES) throw Error(protocol::explain_denial(state_dir));
  if (writing) throw_errno(state_dir.string() + ": cannot write there");
  return false;
}

}  // namespace

Places Places::of(const Arguments& args) {
  std::error_code denied;
  if (!args.boinc_dir.empty() && !fs::exists(args.boinc_dir, denied) && !denied) {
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
      if (!usable(state_dir, writing)) return;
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
