#include <fmt/format.h>

#include <array>
#include <map>

#include "src/base/lists.h"
#include "src/base/serial.h"
#include "src/cli/rules/rule_result.h"
#include "src/cli/status/governor_status.h"
#include "src/cli/status/monitor.h"
#include "src/cli/status/survey.h"
#include "src/platform/signals.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

constexpr Seconds kWatchInterval{1};

// Adds the task's row to `table`, and returns its JSON.
Json describe_task(const protocol::TaskStatus& task, sdk::Summary& table) {
  const protocol::Grant& grant = task.grant;
  const TaskView view(task);
  Json device_ids = Json::array();
  if (view.is_running && task.allowed_cpus > 0) device_ids.push_back("cpu");
  for (const int gpu : task.allowed_gpus) device_ids.push_back(fmt::format("gpu {}", gpu));
  Json granted_gpu;
  if (!grant.gpus.empty()) {
    const protocol::GpuShare& gpu = grant.gpus.front();
    granted_gpu = {
        {"type", gpu.type}, {"device", gpu.number.value_or(gpu.device)}, {"share", gpu.share}};
  }

  table.rows.push_back({task.name, task.app, 100 * task.progress.fraction,
                        6000 * view.fraction_per_s,
                        view.time_left ? format_duration(*view.time_left) : "-",
                        view.is_running ? view.devices : view.state});
  return {{"name", task.name},
          {"app", task.app},
          {"state", view.state},
          {"fraction_done", task.progress.fraction},
          {"fraction_per_s", view.fraction_per_s},
          {"time_left_s", view.time_left ? Json(view.time_left->count()) : Json()},
          {"cpu_s", task.progress.cpu_s},
          {"granted_cpus", grant.cpus},
          {"allowed_cpus", task.allowed_cpus},
          {"granted_gpu", granted_gpu},
          {"devices", device_ids}};
}

// Adds the GPU's line to `text`, and returns its JSON.
Json describe_gpu(const protocol::GpuStatus& gpu, std::string& text) {
  // These are in the order of the enumeration.
  constexpr std::array kStates = {"working", "idle", "excluded", "backing off", "missing"};
  const char* const state = kStates.at(static_cast<std::size_t>(gpu.state));
  std::string line = fmt::format("GPU{}: {}, {}", gpu.number ? fmt::format(" {}", *gpu.number) : "",
                                 gpu.name, state);
  if (gpu.retry_in_s > 0) line += " for " + format_duration(Seconds(gpu.retry_in_s));
  if (gpu.faults > 0) line += fmt::format("; fault {}", gpu.faults);
  if (!gpu.last_fault.empty()) line += ": " + gpu.last_fault;
  text += printable(line) + '\n';
  return {{"number", or_null(gpu.number)},
          {"name", gpu.name},
          {"state", state},
          {"pid", gpu.pid != 0 ? Json(gpu.pid) : Json()},
          {"queues", gpu.queues},
          {"faults", gpu.faults},
          {"last_fault", gpu.last_fault},
          {"retry_in_s", gpu.retry_in_s}};
}

// A survey as text and as JSON.
class StatusReport {
public:
  explicit StatusReport(const Survey& survey) {
    for (const Survey::Place& place : survey.places) {
      if (place.governor) {
        texts_.push_back(format_governor(*place.governor));
        json_["governors"].push_back(governor_json(*place.governor));
      }
      if (place.is_governed) governed_.push_back(place.state_dir);
      for (const protocol::Status& status : place.dispatchers)
        add_dispatcher(place.state_dir, status);
      add_postponed(place.state_dir, place.postponed);
      if (place.dormant) add_dormant(place.state_dir, *place.dormant);
    }
    for (const auto& [state_dir, text] : texts_by_dir_) texts_.push_back(text);
    if (texts_.empty() && survey.visits.failures.empty()) texts_ = {"No tasks are running.\n"};
  }

  void show(const Arguments& args) const {
    args.json ? print_json(json_, args.watch)
              : print(fmt::format("{}{}", fmt::join(texts_, "\n"), args.watch ? "\n" : ""));
  }

private:
  void add_dispatcher(const fs::path& state_dir, const protocol::Status& status) {
    std::string text = fmt::format("Dispatcher {} in {}\nPool: {}, {}\n", status.pid,
                                   printable(state_dir.native()), format_cpus(status.pool_cpus),
                                   count_of(status.workers, "worker"));
    Json json = {
        {"state_dir", state_dir},    {"pid", status.pid},     {"pool_cpus", status.pool_cpus},
        {"workers", status.workers}, {"gpus", Json::array()}, {"tasks", Json::array()},
        {"rules", nullptr}};
    for (const protocol::GpuStatus& gpu : status.gpus)
      json["gpus"].push_back(describe_gpu(gpu, text));
    sdk::Summary table{
        .columns = {{"task"}, {"app"}, {"% done", 1}, {"% a minute", 1}, {"left"}, {"devices"}},
        .rows = {}};
    for (const protocol::TaskStatus& task : status.tasks)
      json["tasks"].push_back(describe_task(task, table));
    text += status.tasks.empty() ? "No tasks.\n" : format_table(table);
    if (!status.rule_result.empty()) {
      const auto result = decode<rules::RuleResult>(status.rule_result);
      text += format_rule_result(result);
      json["rules"] = rule_result_json(result);
    }
    texts_.push_back(text);
    json_["dispatchers"].push_back(json);
  }

  void add_postponed(const fs::path& state_dir, const std::vector<PostponedTask>& tasks) {
    sdk::Summary table{.columns = {{"task"}, {"back in"}, {"reason"}}, .rows = {}};
    for (const auto& [name, reason, returns_in] : tasks) {
      table.rows.push_back(
          {name, returns_in > Seconds() ? format_duration(returns_in) : "its turn", reason});
      json_["postponed"].push_back({{"state_dir", state_dir},
                                    {"name", name},
                                    {"reason", reason},
                                    {"returns_in_s", returns_in.count()}});
    }
    if (table.rows.empty()) return;
    texts_by_dir_[state_dir] = fmt::format(
        "{} {} postponed in {}\n{}", count_of(table.rows.size(), "task"),
        table.rows.size() == 1 ? "is" : "are", printable(state_dir.native()), format_table(table));
  }

  void add_dormant(const fs::path& state_dir, const rules::RuleResult& result) {
    json_["dormant"].push_back({{"state_dir", state_dir}, {"rules", rule_result_json(result)}});
    if (contains(governed_, state_dir.parent_path()) && follows_machine(state_dir)) return;
    texts_by_dir_.try_emplace(state_dir,
                              "No tasks are running in " + printable(state_dir.native()) + '\n');
    texts_by_dir_[state_dir] += format_rule_result(result);
  }

  std::vector<std::string> texts_;                // of the governors and the dispatchers
  std::map<fs::path, std::string> texts_by_dir_;  // of everything else
  Json json_ = {{"dispatchers", Json::array()},
                {"dormant", Json::array()},
                {"postponed", Json::array()},
                {"governors", Json::array()}};
  std::vector<fs::path> governed_;  // their rules are shown with their governors
};

}  // namespace

int status(const Arguments& args) {
  if (args.watch && !args.json && terminal_columns(stdout)) return run_monitor(args);
  StopSignals signals;
  do {
    const Survey survey(args);
    StatusReport(survey).show(args);
    const int exit_status = survey.visits.report();
    if (!args.watch) return exit_status;
  } while (!signals.take(now() + kWatchInterval));
  return kExitDone;
}

}  // namespace ebbwork::cli
