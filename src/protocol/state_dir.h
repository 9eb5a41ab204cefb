// The state directory holds a dispatcher's socket, rules and log.
#pragma once

#include <vector>

#include "src/base/files.h"

namespace ebbwork::protocol {

// Offline: $XDG_STATE_HOME/ebbwork, or ~/.local/state/ebbwork.
fs::path default_state_dir();

// The user's home folder. Throws Error if there is none.
fs::path home_dir();

// Under the BOINC client: DATA/ebbwork/PROJECT, where PROJECT is the name of the project's folder.
// That lies where the client's service may write, and outlasts a reset of the project.
fs::path client_state_dir(const fs::path& data_dir, const fs::path& project);

// Creates that, open to the group that owns DATA, and closed to everyone else.
fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project);

// Those that exist. Throws Error, with the cure, if the user may not look.
std::vector<fs::path> client_state_dirs(const fs::path& data_dir);

// Whether the folder's group may use it.
bool is_shared(const fs::path& state_dir);

// The entries of a folder, in name order; none if it does not exist. Throws Error, with the cure,
// if the user may not look.
std::vector<fs::path> list_folder(const fs::path& folder);

// Why this user is kept out of `path`, and how to get in.
std::string explain_denial(const fs::path& path);

}  // namespace ebbwork::protocol
