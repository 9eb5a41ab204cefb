#include "src/platform/permissions.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "src/base/error.h"
#include "src/platform/system.h"

namespace ebbwork {
namespace {

static_assert(kToFind == F_OK && kToRun == X_OK && kToWrite == W_OK && kToRead == R_OK);

std::string group_name(gid_t id) {
  group entry{};
  group* found = nullptr;
  std::vector<char> strings(std::size_t{1} << 16);
  getgrgid_r(id, &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->gr_name : std::to_string(id);
}

// Only the permission to enter counts. An upgrade of BOINC's packages adds g+rw to everything in
// the data directory, which by itself lets nobody in.
Fd open_private_folder(const fs::path& path) {
  mkdir(path.c_str(), S_IRWXU);
  Fd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  const bool is_private = folder && fstat(folder.get(), &status) == 0 &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IXGRP | S_IXOTH)) == 0;
  return is_private ? std::move(folder) : Fd();
}

struct stat status_at(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw_errno(path.string() + ": cannot read");
  return status;
}

// Only root can give a file away, and only a member can give it to a group.
bool take_owner_and_group(const Fd& file, const struct stat& model) {
  return fchown(file.get(), is_root() ? model.st_uid : static_cast<uid_t>(-1), model.st_gid) == 0;
}

}  // namespace

fs::path home_dir() {
  if (fs::path home = environment_variable("HOME").value_or(""); home.is_absolute()) return home;
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &user);
  if (user == nullptr) throw Error("there is no home folder; set HOME, or use --state-dir");
  return user->pw_dir;
}

fs::path default_state_dir() {
  const fs::path state = environment_variable("XDG_STATE_HOME").value_or("");
  return (state.is_absolute() ? state : home_dir() / ".local/state") / "ebbwork";
}

std::uint32_t user_id() {
  return geteuid();
}

std::error_code obstacle_to(const fs::path& path, int access) {
  return {::access(path.c_str(), access) == 0 ? 0 : errno, std::generic_category()};
}

bool is_available(const fs::path& path, int access) {
  const std::error_code obstacle = obstacle_to(path, access);
  if (obstacle == std::errc::permission_denied) throw Error(explain_denial(path));
  return !obstacle;
}

void require_access(const fs::path& path, int access, std::string_view action) {
  if (!is_available(path, access)) throw_errno(fmt::format("{}: {}", path.native(), action));
}

fs::path nearest_existing(const fs::path& path) {
  const bool absent = obstacle_to(path, kToFind) == std::errc::no_such_file_or_directory;
  return absent ? nearest_existing(fs::absolute(path).parent_path()) : fs::absolute(path);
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

std::vector<fs::path> list_folder(const fs::path& folder, std::string_view suffix) {
  return is_available(folder / "", kToRead) ? entries_of(folder, "", suffix)
                                            : std::vector<fs::path>();
}

// Several processes may do this at once, since each sets the same group and mode before it goes on.
// When root does it, symbolic links are not followed.
bool make_shared_folders(const fs::path& base, const fs::path& relative) {
  const struct stat model = status_at(base);
  Fd parent = Fd::checked(open(base.c_str(), O_PATH | O_CLOEXEC), base.string() + ": cannot open");
  const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (is_root() ? O_NOFOLLOW : 0);
  for (fs::path folder = base; const fs::path& name : relative) {
    const bool is_first = std::exchange(folder, folder / name) == base;
    const bool made = mkdirat(parent.get(), name.c_str(), S_IRWXU) == 0 || errno == EEXIST;
    const int opened = made ? openat(parent.get(), name.c_str(), flags) : -1;
    if (opened < 0 && errno == EACCES) {
      if (!made && is_first && (model.st_mode & S_IWGRP) == 0) return false;
      throw Error(explain_denial(folder));
    }
    parent = Fd::checked(opened, folder.string() + ": cannot create the folder");
    // If the user is not in that group, the folder stays their own.
    if (take_owner_and_group(parent, model)) fchmod(parent.get(), S_ISGID | S_IRWXU | S_IRWXG);
  }
  return true;
}

bool is_shared(const fs::path& folder) {
  constexpr fs::perms kShared = fs::perms::set_gid | fs::perms::group_all;
  std::error_code error;
  return (fs::status(folder, error).permissions() & kShared) == kShared && !error;
}

bool have_same_owner(const fs::path& one, const fs::path& other) {
  return status_at(one).st_uid == status_at(other).st_uid;
}

void hand_over(const fs::path& path, const fs::path& model, fs::perms mode) {
  const std::string action = path.string() + ": cannot set its permissions";
  const Fd file =
      Fd::checked(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), action);
  take_owner_and_group(file, status_at(model));
  if (fchmod(file.get(), static_cast<mode_t>(mode)) != 0) throw_errno(action);
}

PrivateFolder::PrivateFolder(const fs::path& path) : folder_(open_private_folder(path)) {
  std::error_code error;
  if (!folder_) {
    fs::remove_all(path, error);
    folder_ = open_private_folder(path);
  }
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  if (folder_ && !error) path_ = descriptors / std::to_string(folder_.get());
}

}  // namespace ebbwork
