#include "src/cli/places.h"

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
  if (errno == EACCES) throw Error(explain_denial(state_dir));
  if (writing) throw_errno(state_dir.string() + ": cannot write there");
  return false;
}

}  // namespace

Places Places::of(const CommonOptions& common) {
  std::error_code denied;
  if (!common.boinc_dir.empty() && !fs::exists(common.boinc_dir, denied) && !denied) {
    throw InputError(common.boinc_dir, "there is no such folder");
  }
  Places places;
  if (common.boinc_dir.empty() || !common.state_dir.empty()) {
    places.offline = common.offline_state_dir();
    if (common.state_dir.empty()) places.data_dirs = known_data_dirs(*places.offline);
  }
  if (!common.boinc_dir.empty()) places.data_dirs = {fs::absolute(common.boinc_dir)};
  return places;
}

std::vector<std::string> for_each_state_dir(const CommonOptions& common, bool writing,
                                            const std::function<void(const fs::path&)>& action) {
  const Places places = Places::of(common);
  std::vector<std::string> failures;
  const auto attempt = [&failures](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  };
  const auto visit = [&](const fs::path& state_dir) {
    if (usable(state_dir, writing)) action(state_dir);
  };

  if (places.offline) attempt([&, offline = *places.offline] { visit(offline); });
  for (const fs::path& data_dir : places.data_dirs) {
    attempt([&] {
      if (writing) make_state_dirs(data_dir);
      const std::vector<fs::path> state_dirs = protocol::client_state_dirs(data_dir);
      if (writing && state_dirs.empty() && !common.boinc_dir.empty()) {
        throw Error(data_dir.string() + ": no project there has ebbwork; see `ebbwork attach`");
      }
      for (const fs::path& state_dir : state_dirs) attempt([&] { visit(state_dir); });
    });
  }
  return failures;
}

int report_failures(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures) report_failure("ebbwork", Error(failure));
  return failures.empty() ? kExitDone : kExitFailed;
}

}  // namespace ebbwork::cli
