#include "src/cli/boinc/changes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/cli/backup.h"
#include "src/cli/boinc/service.h"
#include "src/cli/output.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

std::optional<Bytes> contents_of(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  return read_file(path);
}

void require_writable(fs::path folder) {
  while (access(folder.c_str(), W_OK | X_OK) != 0) {
    if (errno == EACCES) throw Error(explain_denial(folder));
    if (errno != ENOENT) throw_errno(folder.string() + ": cannot write there");
    folder = folder.parent_path();
  }
}

// The client's user could make the folder a link to one that only root may write.
void require_clients_own(const fs::path& folder, const fs::path& data_dir) {
  struct stat target{};
  struct stat client{};
  if (geteuid() != 0 || stat(folder.c_str(), &target) != 0) return;
  if (fs::canonical(folder) == fs::canonical(data_dir) / folder.lexically_relative(data_dir))
    return;
  if (stat(data_dir.c_str(), &client) == 0 && target.st_uid == client.st_uid) return;
  throw InputError(folder, "a link leads from here to a folder that is not the client's");
}

// The client runs as another user and must be able to use and delete the file, whatever our umask.
// Only root can give it the owner, and only a member the group; the mode alone is enough.
void hand_to_client(const fs::path& path, const fs::path& data_dir, mode_t mode) {
  struct stat client{};
  if (stat(data_dir.c_str(), &client) != 0) throw_errno(data_dir.string() + ": cannot read");
  const uid_t owner = geteuid() == 0 ? client.st_uid : geteuid();
  // The client's user could put a link in its place, which root must not follow.
  const std::string action = path.string() + ": cannot set its permissions";
  const Fd file =
      Fd::checked(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), action);
  [[maybe_unused]] const int result = fchown(file.get(), owner, client.st_gid);
  if (fchmod(file.get(), mode) != 0) throw_errno(action);
}

}  // namespace

void Changes::install(std::string_view name, Bytes executable) {
  const fs::path path = project_.folder() / name;
  if (contents_of(path) == executable && access(path.c_str(), X_OK) == 0) return;
  changes_.push_back({"install", path, std::move(executable), Kind::kExecutable});
}

void Changes::uninstall(std::string_view name) {
  const fs::path path = project_.folder() / name;
  if (fs::exists(path)) changes_.push_back({"remove", path, std::nullopt});
}

void Changes::save(const XmlFile& file) {
  const fs::path path = project_.folder() / (file.root().name + ".xml");
  const std::optional<Bytes> old = contents_of(path);
  const bool wanted = !file.root().children.empty();
  if (old ? text_of(*old) == file.text() : !wanted) return;

  if (fs::is_symlink(path)) {
    throw InputError(path, "this is a link, and others may use its target; replace it with a copy");
  }
  if (old) {
    const fs::path backup = backup_path(path, *old);
    if (!fs::exists(backup)) changes_.push_back({"back up to", backup, old});
  }
  const ByteView text = bytes_of(file.text());
  changes_.push_back(wanted ? Change{"write", path, Bytes(text.begin(), text.end())}
                            : Change{"remove", path, std::nullopt});
}

void Changes::make_state_dir() {
  const fs::path path = project_.state_dir();
  if (access(path.c_str(), F_OK) == 0) return;
  const bool has_parent = access(path.parent_path().c_str(), F_OK) == 0;
  if (access((has_parent ? path.parent_path() : project_.data_dir()).c_str(), W_OK) == 0) {
    changes_.push_back({"create", path, std::nullopt, Kind::kStateDir});
  } else {
    advise("To set rules or pause before the first task has started, run this again with sudo.");
  }
}

void Changes::add_drop_ins() {
  for (const auto& [path, text] : ClientService::kDropIns) {
    if (fs::exists(path)) continue;
    if (geteuid() != 0) {
      advise(
          "Run this again with sudo, so that it can lower the priority of the client's service. "
          "Until then, tasks compete with your own programs for the CPU.");
      return;
    }
    const ByteView bytes = bytes_of(text);
    changes_.push_back({"write", path, Bytes(bytes.begin(), bytes.end()), Kind::kDropIn});
  }
}

void Changes::remove_drop_ins() {
  for (const auto& [path, text] : ClientService::kDropIns) {
    if (!fs::exists(path)) continue;
    if (geteuid() != 0) {
      advise("Run this again with sudo, to give the client's service its old priority back.");
      return;
    }
    changes_.push_back({"remove", path, std::nullopt, Kind::kDropIn});
  }
}

void Changes::advise_restart() {
  advise(
      "Restart the BOINC client, which reads app_info.xml only when it starts. On Debian: "
      "sudo systemctl restart boinc-client");
}

void Changes::warn_of_orphans(const std::function<bool(const VersionKey&)>& doomed) {
  const Holdings held = project_.holdings();
  const auto count = std::ranges::count_if(held.tasks, doomed);
  if (count == 0 && !held.unreadable) return;
  const std::string tasks = held.unreadable
                                ? "any tasks (client_state.xml is unreadable)"
                                : fmt::format("{} task{}", count, count == 1 ? "" : "s");
  advise(fmt::format(
      "When the client next starts it will discard {} of this project whose app version is not "
      "listed. To keep that work, first set \"No new tasks\", let it finish, and report it with "
      "\"Update\".",
      tasks));
}

void Changes::apply(const Change& change) const {
  if (change.kind == Kind::kStateDir) {
    protocol::make_client_state_dir(project_.data_dir(), change.path.filename());
  } else if (change.kind == Kind::kDropIn) {
    ClientService::set_drop_in(change.path, change.contents);
  } else if (change.contents) {
    write_in_project(change, *change.contents);
  } else {
    fs::remove(change.path);
  }
}

void Changes::write_in_project(const Change& change, const Bytes& contents) const {
  for (const fs::path& folder : {project_.folder().parent_path(), project_.folder()}) {
    if (fs::create_directory(folder)) hand_to_client(folder, project_.data_dir(), 0771);
  }
  // A running client may start the file at any moment, so it appears complete with its mode.
  const fs::path fresh = change.path.string() + ".new";
  write_atomically(fresh, contents);
  hand_to_client(fresh, project_.data_dir(), change.kind == Kind::kExecutable ? 0775 : 0664);
  if (contents_of(fresh) != contents) {
    throw Error(fresh.string() + ": it does not read back as it was written");
  }
  rename_durably(fresh, change.path);
}

void Changes::carry_out(bool dry_run, bool json) const {
  if (!dry_run && !empty()) {
    require_writable(fs::absolute(project_.folder()));
    require_clients_own(project_.folder().parent_path(), project_.data_dir());
    require_clients_own(project_.folder(), project_.data_dir());
  }
  Json list = Json::array();
  for (const Change& change : changes_) {
    if (!dry_run) apply(change);
    Json& entry = list.emplace_back(Json{{"action", change.verb}, {"path", change.path}});
    const bool shown = change.verb == "write" && change.contents;
    if (shown) entry["text"] = text_of(*change.contents);
    if (json) continue;
    print(fmt::format("{}{} {}\n", dry_run ? "would " : "", change.verb,
                      printable(change.path.native())));
    if (shown && dry_run) print(fmt::format("\n{}\n", text_of(*change.contents)));
  }
  if (json) {
    print_json({{"dry_run", dry_run}, {"changes", list}, {"advice", advice_}});
    return;
  }
  if (empty()) print("There is nothing to change.\n");
  for (const std::string& advice : advice_) print(fmt::format("\n{}\n", printable(advice)));
}

}  // namespace ebbwork::cli
