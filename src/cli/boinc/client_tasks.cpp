#include "src/cli/boinc/client_tasks.h"

#include <map>

#include "src/base/text.h"
#include "src/protocol/client_state.h"

namespace ebbwork::cli {

// Each project is followed by its work units and its results, and the started tasks come last.
std::vector<UnfinishedTask> unfinished_tasks(const fs::path& data_dir) {
  constexpr double kStateWithItsFiles = 2;
  std::vector<UnfinishedTask> tasks;
  std::string project;
  std::map<std::string, std::string> apps;  // by work unit
  protocol::read_client_state(
      data_dir, [&](auto tag, auto /*text*/, protocol::ClientRecord& record) {
        if (tag == "</project>") project = protocol::project_folder_name(record["<master_url>"]);
        if (tag == "</workunit>") apps[record["<name>"]] = record["<app_name>"];
        if (tag == "</result>" && parse_number(record["<state>"]) <= kStateWithItsFiles) {
          UnfinishedTask& task = tasks.emplace_back(
              UnfinishedTask{record["<name>"], apps[record["<wu_name>"]], project, {}});
          if (const auto deadline = parse_number(record["<report_deadline>"]))
            task.deadline = WallTime(Seconds(*deadline));
          task.is_suspended = record.contains("<suspended_via_gui/>");
        }
        if (tag != "</active_task>") return;
        for (UnfinishedTask& task : tasks) {
          if (task.name == record["<result_name>"])
            task.fraction_done = parse_number(record["<checkpoint_fraction_done>"]).value_or(0);
        }
      });
  return tasks;
}

}  // namespace ebbwork::cli
