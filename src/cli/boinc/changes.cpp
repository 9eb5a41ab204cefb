#include "src/cli/boinc/changes.h"


#include <algorithm>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/cli/backup.h"
#include "src/cli/boinc/service.h"
#include "src/cli/output.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

std::optional<std::string> contents_of(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  return std::string(text_of(read_file(path)));
}

// The client's user could replace the folder with a link, and so have root write anywhere.
void require_clients_own(const fs::path& folder, const fs::path& data_dir) {
  if (is_root() && can_access(folder, kToFind) &&
      fs::canonical(folder) != fs::canonical(data_dir) / folder.lexically_relative(data_dir) &&
      !have_same_owner(folder, data_dir)) {
    throw InputError(folder, "a link leads from here to a folder that is not the client's");
  }
}

// The client runs as another user, and must be able to use and delete the file whatever our umask.
void write_in_project(const Project& project, const fs::path& path, const std::string& contents,
                      fs::perms mode) {
  for (const fs::path& folder : {project.folder().parent_path(), project.folder()}) {
    if (fs::create_directory(folder)) hand_over(folder, project.data_dir(), fs::perms{0771});
  }
  // A running client may start the file at any moment, so it must appear complete, with its mode.
  const fs::path fresh = path.string() + ".new";
  write_atomically(fresh, bytes_of(contents));
  hand_over(fresh, project.data_dir(), mode);
  if (contents_of(fresh) != contents) {
    throw Error(fresh.string() + ": it does not read back as it was written");
  }
  rename_durably(fresh, path);
}

}  // namespace

void Changes::install(std::string_view name, std::string executable) {
  const fs::path path = project_.folder() / name;
  if (contents_of(path) == executable && can_access(path, kToRun)) return;
  changes_.push_back({"install", path, std::move(executable), Kind::kExecutable});
}

void Changes::uninstall(std::string_view name) {
  const fs::path path = project_.folder() / name;
  if (fs::exists(path)) changes_.push_back({"remove", path});
}

void Changes::save(const XmlFile& file) {
  const fs::path path = project_.folder() / (file.root().name + ".xml");
  const std::optional<std::string> old = contents_of(path);
  const bool wanted = !file.root().children.empty();
  if (old ? *old == file.text() : !wanted) return;

  if (fs::is_symlink(path)) {
    throw InputError(path, "this is a link, and others may use its target; replace it with a copy");
  }
  if (old) {
    const fs::path backup = backup_path(path, bytes_of(*old));
    if (!fs::exists(backup)) changes_.push_back({"back up to", backup, old});
  }
  changes_.push_back(wanted ? Change{"write", path, file.text()} : Change{"remove", path});
}

void Changes::make_state_dir() {
  const fs::path path = project_.state_dir();
  if (can_access(path, kToFind)) return;
if (can_access(can_access(path.parent_path(), kToFind) ? path.parent_path() : project_.data_dir(), kToWrite)) {
    changes_.push_back({"create", path, std::nullopt, Kind::kStateDir});
  } else {
    advise("To set rules or pause before the first task has started, run this again with sudo.");
  }
}

void Changes::set_drop_ins(bool wanted) {
  for (const auto& [path, text] : ClientService::kDropIns) {
    if (fs::exists(path) == wanted) continue;
    if (!is_root()) {
      advise(wanted
                 ? "Run this again with sudo, so that it can lower the priority of the client's "
                   "service. "
                   "Until then, tasks compete with your own programs for the CPU."
                 : "Run this again with sudo, to give the client's service its old priority back.");
      return;
    }
    changes_.push_back(wanted ? Change{"write", path, std::string(text), Kind::kDropIn}
                              : Change{"remove", path, std::nullopt, Kind::kDropIn});
  }
}

void Changes::advise_restart() {
  advise(
      "Restart the BOINC client, which reads app_info.xml only when it starts. On Debian: "
      "sudo systemctl restart boinc-client");
}

void Changes::warn_of_lost_tasks(const std::function<bool(const VersionKey&)>& lost) {
  const ClientState client = project_.client_state();
  const auto count = std::ranges::count_if(client.tasks, lost);
  if (count == 0 && !client.unreadable) return;
  advise(fmt::format(
      "When the client next starts it will discard {} of this project whose app version is not "
      "listed. To keep that work, first set \"No new tasks\", let it finish, and report it with "
      "\"Update\".",
      client.unreadable ? "any tasks (client_state.xml is unreadable)" : count_of(count, "task")));
}

void Changes::apply(const Change& change) const {
  if (change.kind == Kind::kStateDir) {
    protocol::make_client_state_dir(project_.data_dir(), change.path.filename());
  } else if (change.kind == Kind::kDropIn) {
    ClientService::set_drop_in(change.path, change.contents);
  } else if (change.contents) {
    write_in_project(project_, change.path, *change.contents,
                     change.kind == Kind::kExecutable ? fs::perms{0775} : fs::perms{0664});
  } else {
    fs::remove(change.path);
  }
}

void Changes::carry_out(const Arguments& args) const {
  if (!args.dry_run && !changes_.empty()) {
    require_access(nearest_existing(project_.folder()), kToWrite | kToRun, "cannot write there");
    require_clients_own(project_.folder().parent_path(), project_.data_dir());
    require_clients_own(project_.folder(), project_.data_dir());
  }
  Json list = Json::array();
  for (const Change& change : changes_) {
    if (!args.dry_run) apply(change);
    list.push_back({{"action", change.verb}, {"path", change.path}});
    const std::string text = change.verb == "write" ? change.contents.value_or("") : "";
    if (!text.empty()) list.back()["text"] = text;
    // Each line is printed at once, since a later change may fail.
    if (!args.json) {
      print(fmt::format("{}{} {}\n{}", args.dry_run ? "would " : "", change.verb,
                        printable(change.path.native()),
                        args.dry_run && !text.empty() ? '\n' + text + '\n' : ""));
    }
  }
  std::string text = changes_.empty() ? "There is nothing to change.\n" : "";
  for (const std::string& advice : advice_) text += fmt::format("\n{}\n", printable(advice));
  print_either(args, {{"dry_run", args.dry_run}, {"changes", list}, {"advice", advice_}}, text);
}

}  // namespace ebbwork::cli
