#include <algorithm>

#include "src/base/lists.h"
#include "src/cli/boinc/changes.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/service.h"
#include "src/cli/commands.h"
#include "src/platform/permissions.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

bool is_used_by_another_project(const Project& project) {
  const auto uses_it = [&project](const fs::path& folder) {
    return ships_ebbwork(folder) || (folder != project.folder() && lists_ebbwork(folder));
  };
  return std::ranges::any_of(list_folder(project.folder().parent_path()), uses_it);
}

// A file without entries of ours is not saved. Saving would drop any byte order mark, and the
// client would then start to obey a file that it has ignored so far.
void edit(const XmlFile& file, void (*remove_ours)(XmlFile&), Changes& changes) {
  XmlFile edited = file;
  remove_ours(edited);
  if (edited.text() != file.text()) changes.save(edited);
}

// The client never deletes the files that an app_info.xml names, so this has to. But a running
// client needs them until it restarts, and would fail task after task without them.
void remove_executables(const Project& project, bool was_attached, Changes& changes) {
  if (!fs::exists(project.folder() / protocol::kStubName)) return;
  const ClientState client = project.client_state();
  if (project.client_running() && (was_attached || client.unreadable || client.has_stub)) {
    changes.advise(
        "The running client still needs ebbwork's executables. To delete them, run this again "
        "once it has restarted.");
    return;
  }
  if (!ships_ebbwork(project.folder())) {
    for (const std::string& name : bundled_names(project.folder())) changes.uninstall(name);
  }
  // The stub goes last, since it is the sign that there is still something to remove.
  for (const std::string_view name :
       {protocol::kDispatcherName, protocol::kGpuProcessName, protocol::kStubName})
    changes.uninstall(name);
}

}  // namespace

int detach(const Arguments& args) {
  const Project project(args.project, args.boinc_dir, args.offline_state_dir());
  const XmlFile app_info = project.read_xml("app_info");
  const std::vector<VersionKey> ours = versions_in(app_info, true);
  Changes changes(project);
  edit(app_info, remove_entries, changes);
  try {
    edit(project.read_xml("app_config"), remove_exact_fraction, changes);
  } catch (const InputError& error) {
    changes.advise(fmt::format("Left as it is: {}", error.what()));
  }
  changes.warn_of_lost_tasks([&ours](const VersionKey& task) { return contains(ours, task); });
  remove_executables(project, !ours.empty(), changes);
  const bool frees_service = ClientService::of(project.data_dir()) &&
                             fs::exists(ClientService::kDropIns.front().path) &&
                             !is_used_by_another_project(project);
  if (frees_service) changes.set_drop_ins(false);
  if (!ours.empty() && can_access(project.state_dir(), kToFind)) {
    changes.advise(fmt::format("Your rules and the wisdom stay in {}, which you may delete.",
                               project.state_dir().native()));
  }
  if (!ours.empty() || frees_service) changes.advise(kRestartAdvice);
  changes.carry_out(args);
  return kExitDone;
}

}  // namespace ebbwork::cli
