// How `ebbwork run` tells the monitor of the tasks that it has yet to start.
#pragma once

#include <string>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/platform/files.h"

namespace ebbwork::cli {

struct WaitingTasks {
  static constexpr std::size_t kMostNames = 500;

  std::string app;
  std::size_t count = 0;
  std::vector<std::string> names = {};  // of the first of them
};

// A file in the state directory, which counts while its writer holds a lock on it. If it cannot be
// written, the monitor only shows less.
class WaitingList : NonCopyable {
public:
  explicit WaitingList(const fs::path& state_dir);
  ~WaitingList() { discard(path_); }

  void set(const WaitingTasks& tasks);

private:
  fs::path path_;
  Fd file_;
  std::string text_;
};

std::vector<WaitingTasks> read_waiting_lists(const fs::path& state_dir);

}  // namespace ebbwork::cli
