#pragma once

#include "src/platform/files.h"

namespace ebbwork::cli {

// A FILE.backup-N that holds `contents` already, or else the one after the highest N.
fs::path backup_path(const fs::path& file, const Bytes& contents);

// Removes all but the `kept` with the highest numbers, as far as that is allowed.
void remove_old_backups(const fs::path& file, std::size_t kept);

}  // namespace ebbwork::cli
