// What `ebbwork run` prints about a task that has ended, and about them all.
#pragma once

#include "src/cli/offline/task.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

bool has_results(const OfflineTask::Info& task);

// The task must have results. With `profile`, the text also says where its time went.
std::string format_task(const OfflineTask::Info& task, const sdk::App& app, bool profile);

// How the task has ended, and then the same with all the details.
Json outcome_json(const OfflineTask::Info& task);
Json task_json(const OfflineTask::Info& task, const sdk::App& app);

struct RunTotals {
  RunTotals(const std::vector<OfflineTask::State>& states, std::size_t skipped_files, Seconds time);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] Json json() const;

  std::size_t inputs;
  std::size_t done;
  std::size_t already_done;
  std::size_t failed;
  std::size_t unfinished;
  std::size_t skipped;
  Seconds elapsed;
};

}  // namespace ebbwork::cli
