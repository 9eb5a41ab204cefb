// By these `ebbwork run` knows what it has done before. A receipt is a hash of all that went into
// a task's results, and of the results. Losing one costs only a second analysis.
#pragma once

#include <cstdint>

#include "ebbwork/base/files.h"

namespace ebbwork::cli {

// Tells whether a file still has the contents that were hashed. Any write changes its stamp, even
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

bool has_receipt(const fs::path& state_dir, std::uint64_t receipt);

// At least the latest 60,000 are kept. A failure is ignored.
void keep_receipt(const fs::path& state_dir, std::uint64_t receipt);

}  // namespace ebbwork::cli
