#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::cli {

// A task that a BOINC client has yet to finish, as its state file last had it.
struct UnfinishedTask {
  std::string name;
  std::string app;
  std::string project;  // the name of its folder
  std::optional<WallTime> deadline;
  double fraction_done = 0;
  bool is_suspended = false;  // by the volunteer
};

std::vector<UnfinishedTask> unfinished_tasks(const fs::path& data_dir);

}  // namespace ebbwork::cli
