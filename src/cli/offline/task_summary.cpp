#include "src/cli/offline/task_summary.h"

#include <array>

#include "src/base/lists.h"

namespace ebbwork::cli {
namespace {

const char* status_name(OfflineTask::State state) {
  // These are in the order of the enumeration. A task that has not ended by now was interrupted.
  constexpr std::array kNames = {"interrupted",  "interrupted", "interrupted", "done",
                                 "already done", "failed",      "interrupted"};
  return kNames.at(static_cast<std::size_t>(state));
}

sdk::Summary summary_of(const OfflineTask::Info& task, const sdk::App& app) {
  return app.summarise(
      transformed(task.results, [&app](const fs::path& path) { return read_result(path, app); }));
}

std::string format_profile(const protocol::Progress& progress, Seconds elapsed) {
  std::string text =
      fmt::format("CPU: {:.2f} s, which is {:.1f}% of a core; {} slices\n", progress.cpu_s,
                  100 * progress.cpu_s / elapsed.count(), progress.cpu_slices);
  for (const protocol::GpuUse& gpu : progress.gpus) {
    sdk::Summary table{.columns = {{"kernel"}, {"seconds", 3}}, .rows = {}};
    for (const auto& [name, seconds] : gpu.kernel_seconds) table.rows.push_back({name, seconds});
    std::ranges::sort(table.rows, std::greater(),
                      [](const auto& row) { return std::get<double>(row.back()); });
    text += fmt::format(
        "GPU {}: {:.2f} s, and {:.2f} s of planning; {} slices; longest launch {:.1f} ms\n{}",
        gpu.number, gpu.busy_s, gpu.planning_s, gpu.slices, 1e3 * gpu.longest_launch_s,
        format_table(table));
  }
  return text;
}

Json gpu_use_json(const protocol::GpuUse& gpu) {
  return {{"number", gpu.number},
          {"slices", gpu.slices},
          {"busy_s", gpu.busy_s},
          {"planning_s", gpu.planning_s},
          {"longest_launch_s", gpu.longest_launch_s},
          {"kernels_s", gpu.kernel_seconds}};
}

}  // namespace

bool has_results(const OfflineTask::Info& task) {
  return task.state == OfflineTask::State::kDone || task.state == OfflineTask::State::kDoneBefore;
}

std::string format_task(const OfflineTask::Info& task, const sdk::App& app, bool profile) {
  const sdk::Summary summary = summary_of(task, app);
  const bool ran = task.state == OfflineTask::State::kDone;
  return fmt::format(
      "{}: {}{}{}\n{}{}", printable(task.results.front().native()), status_name(task.state),
      ran ? fmt::format(" in {:.1f} s", task.elapsed.count()) : "",
      summary.rows.empty() && !summary.columns.empty() ? ", nothing found" : "",
      format_table(summary), ran && profile ? format_profile(task.progress, task.elapsed) : "");
}

Json outcome_json(const OfflineTask::Info& task) {
  Json json = {{"input", task.input.paths.front()},
               {"status", status_name(task.state)},
               {"elapsed_s", task.elapsed.count()},
               {"cpu_s", task.progress.cpu_s}};
  if (task.state == OfflineTask::State::kFailed) json["error"] = task.failure.diagnostic.message();
  if (has_results(task)) json["result"] = task.results.front();
  return json;
}

Json task_json(const OfflineTask::Info& task, const sdk::App& app) {
  Json json = outcome_json(task);
  json.update({{"cpu_slices", task.progress.cpu_slices},
               {"gpus", transformed(task.progress.gpus, gpu_use_json)}});
  if (has_results(task))
    json.update({{"outputs", task.results}, {"found", table_json(summary_of(task, app))}});
  return json;
}

RunTotals::RunTotals(const std::vector<OfflineTask::State>& states, std::size_t skipped_files,
                     Seconds time)
    : inputs(states.size()),
      done(std::ranges::count(states, OfflineTask::State::kDone)),
      already_done(std::ranges::count(states, OfflineTask::State::kDoneBefore)),
      failed(std::ranges::count(states, OfflineTask::State::kFailed)),
      unfinished(inputs - done - already_done - failed),
      skipped(skipped_files),
      elapsed(time) {}

std::string RunTotals::text() const {
  std::string text =
      fmt::format("{} in {}: {} done", count_of(inputs, "input"), format_duration(elapsed), done);
  for (const auto& [count, name] :
       {std::pair(already_done, "already done"), {failed, "failed"}, {unfinished, "unfinished"}}) {
    if (count > 0) text += fmt::format(", {} {}", count, name);
  }
  return skipped > 0 ? fmt::format("{}; {} skipped", text, count_of(skipped, "other file")) : text;
}

Json RunTotals::json() const {
  return {{"inputs", inputs},
          {"done", done},
          {"already_done", already_done},
          {"failed", failed},
          {"unfinished", unfinished},
          {"skipped_files", skipped},
          {"elapsed_s", elapsed.count()}};
}

}  // namespace ebbwork::cli
