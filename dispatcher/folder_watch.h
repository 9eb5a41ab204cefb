#pragma once

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

#include "src/base/fd.h"
#include "src/base/files.h"

namespace ebbwork::dispatcher {

// Wakes a thread when a file in a folder has been saved or removed. It never does if the system
// refuses the watch or the change comes from another host, so the thread must also look by itself.
class FolderWatch {
public:
  explicit FolderWatch(const fs::path& folder) : fd_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    inotify_add_watch(fd_.get(), folder.c_str(), IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE);
  }

  // Readable from a change until clear().
  [[nodiscard]] int fd() const { return fd_.get(); }

  void clear() const {
    std::array<char, 4096> events{};
    while (read(fd_.get(), events.data(), events.size()) > 0) {
    }
  }

private:
  Fd fd_;
};

}  // namespace ebbwork::dispatcher
