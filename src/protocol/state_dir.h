// The state directory holds a dispatcher's socket, rules and log.
#pragma once

#include <vector>

#include "src/platform/permissions.h"

namespace ebbwork::protocol {

// Under the BOINC client: DATA/ebbwork/PROJECT, where PROJECT is the name of the project's folder.
// That lies where the client's service may write, and outlasts a reset of the project.
fs::path client_state_dir(const fs::path& data_dir, const fs::path& project);

// Creates that, open to the group that owns DATA, and closed to everyone else.
fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project);

// Those that exist. Throws Error, with a remedy, if the user may not look.
std::vector<fs::path> client_state_dirs(const fs::path& data_dir);

}  // namespace ebbwork::protocol
