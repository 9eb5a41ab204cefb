#pragma once

#include "src/platform/files.h"

namespace ebbwork::cli {

// The path of a FILE.backup-N that has those contents already, or else a new one with the next N.
fs::path backup_path(const fs::path& file, ByteView contents);

// Removes all of a file's backups but the latest `kept`. It skips any that it may not remove.
void remove_old_backups(const fs::path& file, std::size_t kept);

}  // namespace ebbwork::cli
