#include "src/base/file_stamp.h"

#include <sys/stat.h>

namespace ebbwork {

FileStamp FileStamp::of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

}  // namespace ebbwork
