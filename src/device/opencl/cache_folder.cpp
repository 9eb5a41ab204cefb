#include "src/device/opencl/cache_folder.h"

#include <fmt/core.h>

#include <map>

#include "src/base/text.h"
#include "src/platform/file_stamp.h"
#include "src/platform/system.h"

namespace ebbwork::opencl {
namespace {

// Every new driver and build adds programs. Those that were stored last stay.
void trim_cache(const fs::path& folder) {
  constexpr std::int64_t kMostBytes = std::int64_t{256} << 20;
  std::multimap<std::chrono::nanoseconds, fs::path, std::greater<>> newest_first;
  for (const fs::path& file : entries_of(folder))
    newest_first.emplace(FileStamp::of(file).modified, file);
  for (std::int64_t kept = 0; const auto& [time, path] : newest_first) {
    kept += FileStamp::of(path).size;
    if (kept > kMostBytes || is_abandoned_temporary(path)) discard(path);
  }
}

// Each folder is named after the id of its process. A GPU's process ends by being killed, so it
// cannot remove its own folder.
void remove_abandoned_folders(const fs::path& parent) {
  for (const fs::path& folder : entries_of(parent)) {
    if (!process_exists(
            static_cast<ProcessId>(parse_number(folder.filename().native()).value_or(0))))
      discard_all(folder);
  }
}

void offer_folder(const char* variable, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && !environment_variable(variable)) set_environment_variable(variable, folder);
}

}  // namespace

CacheFolder::CacheFolder(const fs::path& state_dir)
    : PrivateFolder(state_dir.empty() ? state_dir
                                      : state_dir / fmt::format("kernels-{}", user_id())) {
  trim_cache(path());
}

void CacheFolder::offer_to_drivers() const {
  if (path().empty()) return;
  remove_abandoned_folders(path() / "tmp");
  offer_folder("TMPDIR", path() / "tmp" / std::to_string(this_process()));
  offer_folder("XDG_CACHE_HOME", path() / "drivers");
}

}  // namespace ebbwork::opencl
