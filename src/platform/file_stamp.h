#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

#include "src/platform/files.h"

namespace ebbwork {

// Tells whether a file still has the contents that were read. Any write changes its stamp, even
// one that is undone later, and so does putting another file in its place.
struct FileStamp {
  // All zeros if there is no such file.
  static FileStamp of(const fs::path& path);
  static FileStamp of_open(const Fd& file);

  std::pair<std::uint64_t, std::uint64_t> identity;  // no other file has the same
  std::int64_t size = 0;
  std::chrono::nanoseconds modified{};  // a program can set this time
  std::chrono::nanoseconds changed{};   // none can set this one, which a new name or mode moves too

  bool operator==(const FileStamp&) const = default;
};

// The time at which the file was last read, or nothing if there is no such file.
std::optional<WallTime> last_access(const fs::path& path);

}  // namespace ebbwork
