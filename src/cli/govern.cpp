// `ebbwork govern`, which checks its arguments and then turns into the governor's own program.

#include "governor/status.h"
#include "src/base/lists.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/platform/process.h"

namespace ebbwork::cli {
namespace {

// A package leaves a data directory even if the volunteer runs the client from another.
fs::path data_dir_to_govern(const Arguments& args) {
  const std::vector<fs::path> found =
      args.boinc_dir.empty() ? known_data_dirs(args.offline_state_dir()) : chosen_data_dirs(args);
  if (found.empty())
    throw InputError("", "found no BOINC data directory; name it with --boinc-dir");
  const std::vector<fs::path> likely =
      found.size() > 1 ? filtered(found, is_client_running) : found;
  if (likely.size() != 1) {
    throw InputError("", fmt::format("both {} and {} are data directories; choose with --boinc-dir",
                                     found[0].native(), found[1].native()));
  }
  require_access(likely.front() / "", kToRun, "cannot enter it");
  return fs::canonical(likely.front());
}

}  // namespace

int govern(const Arguments& args) {
  const fs::path data_dir = data_dir_to_govern(args);
  const fs::path rule_file = args.rules.empty() ? fs::path() : rules_for_run(args);
  const fs::path machine_dir = protocol::make_machine_state_dir(data_dir);
  const fs::path state_dir = args.state_dir.empty() ? machine_dir : args.offline_state_dir();
  make_folder(state_dir);
  try {
    if (args.state_dir.empty()) remember_data_dir(default_state_dir(), data_dir);
  } catch (const std::exception& error) {
    report_failure("ebbwork: warning: other commands will need --boinc-dir", error);
  }

  std::vector<std::string> arguments = {std::string(governor::kGovernFlag), data_dir,
                                        std::to_string(args.gui_rpc_port), fs::canonical(state_dir),
                                        rule_file};
  std::ranges::copy(sdk::names_of(args.apps), std::back_inserter(arguments));
  replace_this_process(sibling_executable(governor::kProgramName), arguments);
}

}  // namespace ebbwork::cli
