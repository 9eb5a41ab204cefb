#pragma once

#include "src/platform/files.h"

namespace ebbwork {

// Wakes a thread when a file in one of some folders has been saved or removed. It never does if the
// system refuses the watch or the change comes from another host, so the thread must also look by
// itself.
class FolderWatch {
public:
  explicit FolderWatch(const std::vector<fs::path>& folders);

  // It is ready from a change until clear().
  [[nodiscard]] Waitable waitable() const { return {&fd_}; }
  void clear() const;

private:
  Fd fd_;
};

}  // namespace ebbwork
