#include "src/cli/boinc/postponed.h"

#include <algorithm>
#include <fstream>

#include "src/platform/file_stamp.h"
#include "src/platform/permissions.h"
#include "src/protocol/slot_files.h"

namespace ebbwork::cli {

std::vector<PostponedTask> postponed_tasks(const Project& project, WallTime time) {
  std::vector<PostponedTask> tasks;
  for (const auto& [name, number] : project.client_state().slots) {
    const fs::path slot = project.data_dir() / "slots" / number;
    // The BOINC API writes the delay and the reason there, and the client deletes the file when it
    // starts the task again.
    const fs::path request = slot / "boinc_temporary_exit";
    if (!can_access(slot / protocol::kTimeLimitFile, kToFind)) continue;
    std::ifstream file(request);
    double delay_s = 0;
    std::string reason;
    if (!std::getline(file >> delay_s >> std::ws, reason)) continue;
    const Seconds left = WallTime(FileStamp::of(request).modified) + Seconds(delay_s) - time;
    tasks.push_back({name, reason, std::max(left, Seconds())});
  }
  if (!tasks.empty() && !project.client_running()) tasks.clear();
  std::ranges::stable_sort(tasks, {}, &PostponedTask::returns_in);
  return tasks;
}

}  // namespace ebbwork::cli
