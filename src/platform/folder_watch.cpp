#include "src/platform/folder_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace ebbwork {

FolderWatch::FolderWatch(const std::vector<fs::path>& folders)
    : fd_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  for (const fs::path& folder : folders)
    inotify_add_watch(fd_.get(), folder.c_str(), IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE);
}

void FolderWatch::clear() const {
  std::array<char, 4096> events{};
  while (read(fd_.get(), events.data(), events.size()) > 0) {
  }
}

}  // namespace ebbwork
