#include "src/protocol/state_dir.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <optional>

#include "src/base/error.h"

namespace ebbwork::protocol {
namespace {

constexpr std::string_view kClientStateFolder = "ebbwork";

std::optional<fs::path> absolute_path_in(const char* variable) {
  const char* const value = secure_getenv(variable);
  if (value == nullptr || !fs::path(value).is_absolute()) return std::nullopt;
  return value;
}

std::string group_name(gid_t id) {
  group entry{};
  group* found = nullptr;
  std::vector<char> strings(std::size_t{1} << 16);
  getgrgid_r(id, &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->gr_name : std::to_string(id);
}

// Safe for stubs that start together: each sets the same group and mode before it goes on. The
// volunteer, or root, may be the first to need the folder, and root must not be led off by a link.
Fd make_shared_folder(const Fd& parent, const fs::path& folder, const struct stat& data_dir) {
  const fs::path name = folder.filename();
  const bool root = geteuid() == 0;
  const bool made = mkdirat(parent.get(), name.c_str(), S_IRWXU) == 0 || errno == EEXIST;
  Fd opened(made ? openat(parent.get(), name.c_str(),
                          O_RDONLY | O_DIRECTORY | O_CLOEXEC | (root ? O_NOFOLLOW : 0))
                 : -1);
  if (!opened && errno == EACCES) {
    // Debian's data directory is closed to its group.
    const bool closed = !made && (data_dir.st_mode & S_IWGRP) == 0 && name == kClientStateFolder;
    throw Error(closed ? folder.string() +
                             ": permission denied: it has yet to be created; run `ebbwork attach` "
                             "with sudo, or wait for the first task"
                       : explain_denial(folder));
  }
  if (!opened) throw_errno(folder.string() + ": cannot create the folder");
  // If the client's user is not in that group, the folder stays its own.
  if (fchown(opened.get(), root ? data_dir.st_uid : static_cast<uid_t>(-1), data_dir.st_gid) == 0) {
    fchmod(opened.get(), S_ISGID | S_IRWXU | S_IRWXG);
  }
  return opened;
}

}  // namespace

fs::path home_dir() {
  if (const std::optional<fs::path> home = absolute_path_in("HOME")) return *home;
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &user);
  if (user == nullptr) throw Error("there is no home folder; set HOME, or use --state-dir");
  return user->pw_dir;
}

fs::path default_state_dir() {
  const std::optional<fs::path> state = absolute_path_in("XDG_STATE_HOME");
  return (state ? *state : home_dir() / ".local/state") / "ebbwork";
}

fs::path client_state_dir(const fs::path& data_dir, const fs::path& project) {
  return data_dir / kClientStateFolder / project;
}

fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project) {
  struct stat status{};
  const Fd data(open(data_dir.c_str(), O_PATH | O_CLOEXEC));
  if (!data || fstat(data.get(), &status) != 0) {
    throw_errno(data_dir.string() + ": cannot find the client's data directory");
  }
  fs::path state_dir = client_state_dir(data_dir, project);
  const Fd states = make_shared_folder(data, state_dir.parent_path(), status);
  make_shared_folder(states, state_dir, status);
  return state_dir;
}

std::vector<fs::path> client_state_dirs(const fs::path& data_dir) {
  return list_folder(data_dir / kClientStateFolder);
}

bool is_shared(const fs::path& state_dir) {
  constexpr fs::perms kShared = fs::perms::set_gid | fs::perms::group_all;
  std::error_code error;
  return (fs::status(state_dir, error).permissions() & kShared) == kShared && !error;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error == std::errc::permission_denied) throw Error(explain_denial(folder));
  std::ranges::sort(entries);
  return entries;
}

std::string explain_denial(const fs::path& path) {
  // The obstacle is the deepest part of the path that can be seen.
  fs::path obstacle = fs::absolute(path);
  struct stat status{};
  while (stat(obstacle.c_str(), &status) != 0 && obstacle.has_relative_path()) {
    obstacle = obstacle.parent_path();
  }
  const bool open_to_group = (status.st_mode & (S_IRGRP | S_IWGRP)) == (S_IRGRP | S_IWGRP);
  if (!open_to_group || group_member(status.st_gid) != 0 || getegid() == status.st_gid) {
    return fmt::format("{}: permission denied: only its owner or root may do that",
                       obstacle.native());
  }
  return fmt::format(
      "{0}: permission denied: you are not in its group, {1}; join with "
      "`sudo usermod -aG {1} $USER`, then log in again",
      obstacle.native(), group_name(status.st_gid));
}

}  // namespace ebbwork::protocol
