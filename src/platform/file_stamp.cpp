#include "src/platform/file_stamp.h"

#include <sys/stat.h>

#include "src/platform/posix.h"

namespace ebbwork {
namespace {

FileStamp stamp_from(const struct stat& status) {
  return {{status.st_dev, status.st_ino},
          status.st_size,
          duration_of(status.st_mtim),
          duration_of(status.st_ctim)};
}

}  // namespace

FileStamp FileStamp::of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? stamp_from(status) : FileStamp();
}

FileStamp FileStamp::of_open(const Fd& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? stamp_from(status) : FileStamp();
}

std::optional<WallTime> last_access(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return WallTime(Seconds(status.st_atime));
}

}  // namespace ebbwork
