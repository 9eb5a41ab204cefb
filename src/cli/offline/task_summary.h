// What `ebbwork run` prints about a task that has ended.
#pragma once

#include "src/cli/offline/task.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

bool has_results(const OfflineTask::Info& task);

// The task must have results. With `profile`, the text also says where its time went.
std::string format_task(const OfflineTask::Info& task, const sdk::App& app, bool profile);

Json task_json(const OfflineTask::Info& task, const sdk::App& app);

}  // namespace ebbwork::cli
