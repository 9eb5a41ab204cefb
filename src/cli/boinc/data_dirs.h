// The data directories of this machine's BOINC clients.
#pragma once

#include <optional>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::cli {

// The directories that `attach` has used, and then those where packages and installers put one.
// Only those that exist are listed.
std::vector<fs::path> known_data_dirs(const fs::path& state_dir);
void remember_data_dir(const fs::path& state_dir, const fs::path& data_dir);

// Where BOINC's Flatpak keeps its data.
fs::path flatpak_data_dir();

// The folder in /proc of the client that works in `data_dir`, if this user can tell which it is.
std::optional<fs::path> find_client_process(const fs::path& data_dir);

// It is also true if that cannot be told.
bool is_client_running(const fs::path& data_dir);

}  // namespace ebbwork::cli
