#include "src/cli/status/overview.h"

#include <set>

#include "src/base/lists.h"
#include "src/base/serial.h"
#include "src/cli/offline/waiting_list.h"
#include "src/cli/status/governor_status.h"

namespace ebbwork::cli {
namespace {

using RowKind = TaskRow::Kind;

TaskRow row_of(const protocol::TaskStatus& task) {
  const TaskView view(task);
  const RowKind idle = task.grant.suspended() ? RowKind::kSuspended : RowKind::kPaused;
  return {view.is_running ? RowKind::kRunning : idle,
          task.name,
          task.app,
          view.is_running ? view.devices : view.state,
          task.progress.fraction,
          view.time_left};
}

TaskRow row_of(const governor::TaskStatus& task) {
  const double share = task.limit.share;
  const std::string part =
      share < 1 ? fmt::format("{:.2g} of ", share * (task.uses_gpu ? 1 : task.cpus)) : "";
  return {share > 0 ? RowKind::kRunning : RowKind::kPaused, task.name, task.app,
          share > 0 ? part + describe_device(task) : "paused", task.fraction_done};
}

TaskRow row_of(const PostponedTask& task) {
  return {RowKind::kPostponed, task.name, "",
          task.returns_in > Seconds() ? "back in " + format_duration(task.returns_in)
                                      : "back in its turn"};
}

void add_note(std::vector<std::string>& notes, std::string note) {
  if (!contains(notes, note)) notes.push_back(std::move(note));
}

void add_notes(const rules::RuleResult& result, std::vector<std::string>& notes) {
  if (result.error) add_note(notes, "Error in the rules: " + *result.error);
  const rules::Limits& limits = result.limits;
  const auto note = [&notes](const auto& limit, const std::string& effect) {
    if (limit.origin) add_note(notes, fmt::format("{} by {}", effect, limit.origin->describe()));
  };
  for (const rules::AppLimits& app : limits.apps) {
    if (app.paused.value) {
      note(app.paused, "Paused");
    } else if (app.throttle_percent.value < 100) {
      note(app.throttle_percent, fmt::format("Throttled to {:.3g}%", app.throttle_percent.value));
    }
  }
  if (const std::optional<double> threads = limits.threads.value)
    note(limits.threads, fmt::format("Kept to {}", format_cpus(*threads)));
  for (const rules::GpuLimits& gpu : limits.gpus) {
    if (gpu.excluded.value) note(gpu.excluded, fmt::format("GPU {} excluded", gpu.gpu));
  }
  if (limits.other_gpus.excluded.value) note(limits.other_gpus.excluded, "GPUs excluded");
}

std::vector<std::string> notes_on(const Survey& survey) {
  std::vector<std::string> notes = survey.visits.failures;
  for (const Survey::Place& place : survey.places) {
    if (place.governor && !place.governor->problem.empty())
      add_note(notes, "The governor: " + place.governor->problem);
    if (place.governor && place.governor->rule_result)
      add_notes(*place.governor->rule_result, notes);
    for (const protocol::Status& status : place.dispatchers) {
      if (!status.rule_result.empty())
        add_notes(decode<rules::RuleResult>(status.rule_result), notes);
      for (const protocol::GpuStatus& gpu : status.gpus) {
        if (!gpu.last_fault.empty()) add_note(notes, gpu.name + ": " + gpu.last_fault);
      }
    }
    if (place.dormant) add_notes(*place.dormant, notes);
  }
  return notes;
}

// A governor also lists ebbwork's own tasks, of which their dispatcher knows more.
std::vector<TaskRow> started_tasks(const Survey& survey) {
  std::vector<TaskRow> rows;
  for (const Survey::Place& place : survey.places) {
    for (const protocol::Status& status : place.dispatchers) {
      for (const protocol::TaskStatus& task : status.tasks) rows.push_back(row_of(task));
    }
    for (const PostponedTask& task : place.postponed) rows.push_back(row_of(task));
  }
  for (const Survey::Place& place : survey.places) {
    if (!place.governor) continue;
    for (const governor::TaskStatus& task : place.governor->tasks) {
      if (!contains(rows, task.name, &TaskRow::name)) rows.push_back(row_of(task));
    }
  }
  return rows;
}

// Without a governor, nothing says which of the other projects' tasks are running.
bool is_watched(const Survey& survey, const fs::path& data_dir, const std::string& project) {
  return std::ranges::any_of(survey.places, [&](const Survey::Place& place) {
    return place.state_dir == protocol::client_state_dir(data_dir, project) ||
           (place.is_governed && place.state_dir == protocol::machine_state_dir(data_dir));
  });
}

void add_waiting_tasks(const Survey& survey, Overview& overview) {
  for (const Survey::Place& place : survey.places) {
    for (const WaitingTasks& run : read_waiting_lists(place.state_dir)) {
      for (const std::string& name : run.names)
        overview.tasks.push_back({RowKind::kQueued, name, run.app, "queued"});
      overview.more_queued += run.count - run.names.size();
    }
  }
}

}  // namespace

Overview OverviewSource::look(const Arguments& args) {
  const Survey survey(args);
  Overview overview{started_tasks(survey), 0, notes_on(survey)};
  std::vector<TaskRow>& rows = overview.tasks;
  std::map<std::string, std::size_t> started;
  for (const TaskRow& row : rows) started.emplace(row.name, &row - rows.data());

  for (const fs::path& data_dir : chosen_data_dirs(args)) {
    for (const UnfinishedTask& task : tasks_of_client(data_dir)) {
      if (const auto known = started.find(task.name); known != started.end()) {
        TaskRow& row = rows[known->second];
        row.deadline = task.deadline;
        if (row.kind == RowKind::kPostponed)
          std::tie(row.app, row.fraction_done) = std::tie(task.app, task.fraction_done);
      } else if (is_watched(survey, data_dir, task.project)) {
        rows.push_back({task.is_suspended ? RowKind::kSuspended : RowKind::kQueued,
                        task.name,
                        task.app,
                        task.is_suspended ? "suspended" : "queued",
                        task.fraction_done,
                        {},
                        task.deadline});
      }
    }
  }
  add_waiting_tasks(survey, overview);
  std::ranges::stable_sort(rows, {}, [](const TaskRow& row) {
    return std::pair(row.kind, row.kind == RowKind::kQueued ? row.deadline : std::nullopt);
  });
  return overview;
}

const std::vector<UnfinishedTask>& OverviewSource::tasks_of_client(const fs::path& data_dir) {
  auto& [stamp, tasks] = clients_[data_dir];
  const FileStamp present = FileStamp::of(data_dir / "client_state.xml");
  if (std::exchange(stamp, present) != present) tasks = unfinished_tasks(data_dir);
  return tasks;
}

}  // namespace ebbwork::cli
