#include <algorithm>

#include "src/cli/boinc/changes.h"
#include "src/cli/boinc/service.h"
#include "src/cli/commands.h"
#include "src/platform/bundled_files.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

bool is_used_by_another_project(const Project& project) {
  const auto uses_it = [&project](const fs::path& folder) {
    return ships_ebbwork(folder) || (folder != project.folder() && lists_ebbwork(folder));
  };
  return std::ranges::any_of(list_folder(project.folder().parent_path()), uses_it);
}

// A file without entries of ours is not saved. That would drop its byte order mark, and so put to
// work what the client has ignored.
void edit(const XmlFile& file, void (*remove_ours)(XmlFile&), Changes& changes) {
  XmlFile edited = file;
  remove_ours(edited);
  if (edited.text() != file.text()) changes.save(edited);
}

// The client never deletes the files of an app_info.xml. Until it restarts, it would fail task
// after task without them.
void remove_executables(const Project& project, bool was_attached, Changes& changes) {
  if (!fs::exists(project.folder() / protocol::kStubName)) return;
  const Holdings held = project.holdings();
  if (project.client_running() && (was_attached || held.unreadable || held.has_stub)) {
    changes.advise(
        "The running client still needs ebbwork's executables. To delete them, run this again "
        "once it has restarted.");
    return;
  }
  const bool needs_bundled = ships_ebbwork(project.folder());
  for (const fs::path& file : list_folder(project.folder())) {
    if (!needs_bundled && is_bundled(file.filename().native()))
      changes.uninstall(file.filename().native());
  }
  changes.uninstall(protocol::kDispatcherName);
  changes.uninstall(protocol::kGpuProcessName);
  changes.uninstall(protocol::kStubName);
}

}  // namespace

int detach(const ProjectOptions& options, const CommonOptions& common) {
  const Project project(options.project, common.boinc_dir, common.offline_state_dir());
  const XmlFile app_info = project.read_xml("app_info");
  const std::vector<VersionKey> ours = versions_in(app_info, true);
  Changes changes(project);
  edit(app_info, remove_entries, changes);
  try {
    edit(project.read_xml("app_config"), remove_exact_fraction, changes);
  } catch (const InputError& error) {
    changes.advise(fmt::format("Left as it is: {}", error.what()));
  }
  changes.warn_of_orphans(
      [&ours](const VersionKey& task) { return std::ranges::count(ours, task) > 0; });
  remove_executables(project, !ours.empty(), changes);
  const bool frees_service = ClientService::of(project.data_dir()) &&
                             fs::exists(ClientService::kDropIns.front().path) &&
                             !is_used_by_another_project(project);
  if (frees_service) changes.remove_drop_ins();
  if (std::error_code denied; !ours.empty() && fs::exists(project.state_dir(), denied)) {
    changes.advise(fmt::format("Your rules and the wisdom stay in {}, which you may delete.",
                               project.state_dir().native()));
  }
  if (!ours.empty() || frees_service) changes.advise_restart();
  changes.carry_out(options.dry_run, common.json);
  return kExitDone;
}

}  // namespace ebbwork::cli
