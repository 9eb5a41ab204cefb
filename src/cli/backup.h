#pragma once

#include "ebbwork/base/files.h"

namespace ebbwork::cli {

// The first FILE.backup-N that is free, or that holds `contents` already.
fs::path backup_path(const fs::path& file, const Bytes& contents);

}  // namespace ebbwork::cli
