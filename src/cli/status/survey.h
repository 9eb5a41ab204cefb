// One look at all that `ebbwork status` is meant for.
#pragma once

#include "governor/status.h"
#include "src/cli/boinc/postponed.h"
#include "src/cli/places.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {

struct Survey {
  struct Place {
    fs::path state_dir;
    std::optional<governor::Status> governor = std::nullopt;
    std::vector<protocol::Status> dispatchers = {};  // each build has its own
    std::vector<PostponedTask> postponed = {};
    // The limits of a place that has rules or a pause, but neither a governor nor a dispatcher.
    std::optional<rules::RuleResult> dormant = std::nullopt;
    bool is_governed = false;  // a governor answers there, even if it is listed under another place
  };

  explicit Survey(const Arguments& args);

  std::vector<Place> places;
  Visits visits;
};

// What a dispatcher's task is doing.
struct TaskView {
  explicit TaskView(const protocol::TaskStatus& task);

  bool is_running = false;
  const char* state = "running";  // or "paused" or "suspended"
  double fraction_per_s = 0;
  std::optional<Seconds> time_left;
  std::string devices;  // such as "0.3 of 1 CPU, GPU 0"; empty unless it is running
};

}  // namespace ebbwork::cli
