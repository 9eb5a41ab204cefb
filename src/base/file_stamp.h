#pragma once

#include <cstdint>

#include "src/base/files.h"

namespace ebbwork {

// Tells whether a file still has the contents that were read. Any write changes its stamp, even
// one that is undone later, and so does putting another file in its place.
struct FileStamp {
  // All zeros if there is no such file.
  static FileStamp of(const fs::path& path);

  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed_s = 0;
  std::int64_t changed_ns = 0;

  bool operator==(const FileStamp&) const = default;
};

}  // namespace ebbwork
