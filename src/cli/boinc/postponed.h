#pragma once

#include <string>
#include <vector>

#include "src/cli/boinc/project.h"
#include "src/platform/clock.h"

namespace ebbwork::cli {

// One of ebbwork's tasks that has asked the client to start it again later. It has no process.
struct PostponedTask {
  std::string name;
  std::string reason;
  Seconds returns_in{};  // at the earliest; 0 if it only waits for the client to choose it
};

// They are in the order in which they will return. There are none unless the client is running.
std::vector<PostponedTask> postponed_tasks(const Project& project, WallTime time);

}  // namespace ebbwork::cli
