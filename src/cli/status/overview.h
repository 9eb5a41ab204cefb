// What the monitor shows, whatever the size of the screen.
#pragma once

#include <map>

#include "src/cli/boinc/client_tasks.h"
#include "src/cli/status/survey.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::cli {

struct TaskRow {
  // These are in the order of the rows.
  enum class Kind : std::uint8_t { kRunning, kPaused, kSuspended, kPostponed, kQueued };

  Kind kind = Kind::kQueued;
  std::string name;
  std::string app;
  std::string state;
  double fraction_done = 0;
  std::optional<Seconds> time_left = std::nullopt;
  std::optional<WallTime> deadline = std::nullopt;
};

struct Overview {
  std::vector<TaskRow> tasks;
  std::size_t more_queued = 0;     // that have no rows
  std::vector<std::string> notes;  // on problems, limits and GPUs, the most pressing first
};

class OverviewSource {
public:
  Overview look(const Arguments& args);

private:
  // A client's state file can be long, so it is read again only if it has changed.
  const std::vector<UnfinishedTask>& tasks_of_client(const fs::path& data_dir);

  std::map<fs::path, std::pair<FileStamp, std::vector<UnfinishedTask>>> clients_;
};

}  // namespace ebbwork::cli
