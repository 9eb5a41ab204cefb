// The state directory holds a dispatcher's socket, rules and log.
#pragma once

#include <optional>
#include <vector>

#include "src/platform/permissions.h"

namespace ebbwork::protocol {

// Under the BOINC client: DATA/ebbwork/PROJECT, where PROJECT is the name of the project's folder.
// That lies where the client's service may write, and outlasts a reset of the project.
fs::path client_state_dir(const fs::path& data_dir, const fs::path& project);

// DATA/ebbwork, which holds the rules and the pause for all projects of that client.
fs::path machine_state_dir(const fs::path& data_dir);

// These create them, open to the group that owns DATA, and closed to everyone else.
fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project);
fs::path make_machine_state_dir(const fs::path& data_dir);

// Those of the projects that exist. Throws Error, with a remedy, if the user may not look.
std::vector<fs::path> client_state_dirs(const fs::path& data_dir);

// Whether a BOINC client has been set up in that folder.
bool is_data_dir(const fs::path& folder);

// The data directory of the client that a state directory of either kind belongs to, if any.
std::optional<fs::path> data_dir_of(const fs::path& state_dir);
bool is_machine_state_dir(const fs::path& state_dir);
// The name of the project's folder, or nothing unless the state directory is a project's.
std::string project_of(const fs::path& state_dir);

// Hosts may share a home folder, and to each the sockets and locks of the others may look dead. So
// such a file's name starts with a hash of the host's boot. The host's name would not do, since a
// laptop's changes with the network.
std::string host_prefix();

}  // namespace ebbwork::protocol
