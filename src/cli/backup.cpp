#include "ebbwork/cli/backup.h"

#include <fmt/core.h>

namespace ebbwork::cli {

fs::path backup_path(const fs::path& file, const Bytes& contents) {
  for (int number = 1;; ++number) {
    fs::path backup = fmt::format("{}.backup-{}", file.native(), number);
    if (!fs::exists(backup) || (fs::is_regular_file(backup) && read_file(backup) == contents)) {
      return backup;
    }
  }
}

}  // namespace ebbwork::cli
