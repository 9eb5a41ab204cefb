// For a folder in which several hosts work at once, by way of a network file system.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork {

// Creates the file if need be, and locks it until the handle is closed or its holder dies. It gives
// no handle if another holds the lock, or has just removed the file. Unlike try_lock(), it uses the
// kind of lock that every cluster's file system passes between hosts.
Fd try_lock_file(const fs::path& path);

// Makes this host forget what it knows of the folder's entries, which another may have changed.
void refresh_folder(const fs::path& folder);

// A short text that goes with a file, even under a new name, and that no listing shows. Some file
// systems have none; setting one then returns false.
[[nodiscard]] bool set_attribute(const fs::path& path, const char* name, std::string_view text);
std::optional<std::string> attribute_of(const fs::path& path, const char* name);

}  // namespace ebbwork
