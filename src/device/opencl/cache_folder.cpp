#include "src/device/opencl/cache_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <vector>

namespace ebbwork::opencl {
namespace {

// Only the permission to enter counts. An upgrade of BOINC's packages adds g+rw to everything in
// the data directory, which by itself lets nobody in.
Fd open_private_folder(const fs::path& path) {
  mkdir(path.c_str(), S_IRWXU);
  Fd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  const bool is_private = folder && fstat(folder.get(), &status) == 0 &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IXGRP | S_IXOTH)) == 0;
  return is_private ? std::move(folder) : Fd();
}

// Every new driver and build adds programs. Those that were stored last stay.
void trim_cache(const fs::path& folder) {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{256} << 20;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != end(file); file.increment(error)) {
    newest_first.emplace(file->last_write_time(error), file->path());
  }
  for (std::uintmax_t kept = 0; const auto& [time, path] : newest_first) {
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    kept += size;
    if (kept > kMostBytes || is_abandoned_temporary(path)) fs::remove(path, error);
  }
}

// Each has the id of its process for a name. A GPU's process ends by being killed, so it cannot
// remove its own.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code error;
  for (const fs::path& folder : std::vector<fs::path>(fs::directory_iterator(parent, error), {})) {
    if (!fs::exists("/proc" / folder.filename(), error)) fs::remove_all(folder, error);
  }
}

void offer_folder(const char* variable, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) setenv(variable, folder.c_str(), 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
}

}  // namespace

CacheFolder::CacheFolder(const fs::path& state_dir) {
  if (state_dir.empty()) return;
  const fs::path name = state_dir / fmt::format("kernels-{}", geteuid());
  std::error_code error;
  folder_ = open_private_folder(name);
  if (!folder_) {
    // What others could get at cannot be trusted.
    fs::remove_all(name, error);
    folder_ = open_private_folder(name);
  }
  // The path goes by way of the descriptor, so the folder cannot be swapped later.
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  if (!folder_ || error) return;
  path_ = descriptors / std::to_string(folder_.get());
  trim_cache(path_);
}

void CacheFolder::offer_to_drivers() const {
  if (path_.empty()) return;
  remove_abandoned_folders(path_ / "tmp");
  offer_folder("TMPDIR", path_ / "tmp" / std::to_string(getpid()));
  offer_folder("XDG_CACHE_HOME", path_ / "drivers");
}

}  // namespace ebbwork::opencl
