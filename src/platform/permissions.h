// Who may use which file. The BOINC client often runs as a user of its own, and the volunteer as a
// member of the group that owns the client's data directory.
#pragma once

#include <cstdint>
#include <string>

#include "src/platform/files.h"

namespace ebbwork {

fs::path home_dir();  // throws Error if the user has none

// The state directory of a user who runs ebbwork without a BOINC client.
fs::path default_state_dir();

std::uint32_t user_id();
inline bool is_root() {
  return user_id() == 0;
}

// The ways to use a file, to be joined with |. Entering a folder counts as running it.
enum Access : std::uint8_t { kToFind = 0, kToRun = 1, kToWrite = 2, kToRead = 4 };

// Why the user may not use the file in those ways; no error if they may.
std::error_code obstacle_to(const fs::path& path, int access);
inline bool can_access(const fs::path& path, int access) {
  return !obstacle_to(path, access);
}

// The same, but it throws Error, with a remedy, if the obstacle is a lack of permission.
bool is_available(const fs::path& path, int access);

// Throws Error, as "<path>: <action>: <reason>" or with a remedy, for any obstacle.
void require_access(const fs::path& path, int access, std::string_view action);

// The absolute path itself, or if that does not exist, the nearest folder above it that does.
fs::path nearest_existing(const fs::path& path);

// Says why this user is kept out of `path`, and how to get in.
std::string explain_denial(const fs::path& path);

// As entries_of(), but it throws Error, with a remedy, if the user may not look.
std::vector<fs::path> list_folder(const fs::path& folder, std::string_view suffix = "");

// Creates each folder of `relative` below `base`, open to the owner and the group of `base` and to
// nobody else. It returns false if the first cannot be created as `base` is closed to its group.
[[nodiscard]] bool make_shared_folders(const fs::path& base, const fs::path& relative);

// Whether the folder's group may use it.
bool is_shared(const fs::path& folder);

bool have_same_owner(const fs::path& one, const fs::path& other);

// Gives a file that mode, and as far as the user may, the owner and the group of `model`. It never
// follows a link.
void hand_over(const fs::path& path, const fs::path& model, fs::perms mode);

// A folder that only this user can enter, inside one where others may write.
class PrivateFolder {
public:
  // Creates it if need be, and replaces one that others could get at. With an empty path, or after
  // a failure, there is no folder.
  explicit PrivateFolder(const fs::path& path);

  // Empty if there is none. Nobody can swap the folder behind this path. It is valid for as long as
  // this object lives, also in child processes.
  [[nodiscard]] const fs::path& path() const { return path_; }

private:
  Fd folder_;
  fs::path path_;
};

}  // namespace ebbwork
