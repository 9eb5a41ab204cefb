#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "src/cli/boinc/postponed.h"
#include "src/cli/governor_status.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"
#include "src/platform/signals.h"
#include "src/platform/system.h"
#include "src/protocol/messages.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr Seconds kWatchInterval{1};

// Adds the task's row to `table`, and returns its JSON.
Json describe_task(const protocol::TaskStatus& task, sdk::Summary& table) {
  const protocol::Grant& grant = task.grant;
  const bool running = !grant.suspended() && (task.allowed_cpus > 0 || !task.allowed_gpus.empty());
  const char* state = running ? "running" : "paused";
  if (grant.suspended()) state = "suspended";
  const double rate = running ? std::max(task.fraction_per_s, 0.0) : 0;
  const double left_s = rate > 0 ? (1 - task.progress.fraction) / rate : 0;

  Json device_ids = Json::array();
  std::vector<std::string> devices;
  if (const double granted = grant.cpus - grant.feeding_cpus; running && task.allowed_cpus > 0) {
    device_ids.push_back("cpu");
    devices.push_back(task.allowed_cpus < 0.9999 * granted
                          ? fmt::format("{:.3g} of {}", task.allowed_cpus, format_cpus(granted))
                          : format_cpus(task.allowed_cpus));
  }
  for (const int gpu : task.allowed_gpus) {
    device_ids.push_back(fmt::format("gpu {}", gpu));
    devices.push_back(fmt::format("GPU {}", gpu));
  }
  Json granted_gpu;
  if (!grant.gpus.empty()) {
    const protocol::GpuShare& gpu = grant.gpus.front();
    granted_gpu = {
        {"type", gpu.type}, {"device", gpu.number.value_or(gpu.device)}, {"share", gpu.share}};
  }

  table.rows.push_back({task.name, task.app, 100 * task.progress.fraction, 6000 * rate,
                        rate > 0 ? format_duration(Seconds(left_s)) : "-",
                        running ? fmt::to_string(fmt::join(devices, ", ")) : state});
  return {{"name", task.name},
          {"app", task.app},
          {"state", state},
          {"fraction_done", task.progress.fraction},
          {"fraction_per_s", rate},
          {"time_left_s", rate > 0 ? Json(left_s) : Json()},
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

// One look at all the state directories, as text and as JSON.
class Survey {
public:
  // Prints it, and returns the exit status.
  int show(const Arguments& args) {
    const std::vector<fs::path> data_dirs = chosen_data_dirs(args);
    Visits visits = for_each_rules_dir(args, false, [&](const fs::path& state_dir) {
      const bool has_governor = add_governor(state_dir);
      const bool has_dispatcher = add_dispatchers(state_dir);
      for (const fs::path& data_dir : data_dirs) add_postponed(state_dir, data_dir);
      if (!has_governor && !has_dispatcher) add_dormant(state_dir, args);
    });
    visits.failures.insert(visits.failures.begin(), failures_.begin(), failures_.end());

    for (const auto& [state_dir, text] : texts_by_dir_) texts_.push_back(text);
    if (texts_.empty() && visits.failures.empty()) texts_ = {"No tasks are running.\n"};
    std::string text = fmt::to_string(fmt::join(texts_, "\n"));
    if (args.watch) text = (terminal_columns(stdout) ? "\x1b[H\x1b[J" : "") + text + '\n';
    args.json ? print_json(json_, args.watch) : print(text);
    return visits.report();
  }

private:
  // A governor with a state directory of its own answers in two.
  bool add_governor(const fs::path& state_dir) {
    const std::optional<governor::Status> status = ask_governor(state_dir);
    if (status && governors_.insert(status->pid).second) {
      texts_.push_back(format_governor(*status));
      json_["governors"].push_back(governor_json(*status));
    }
    if (status) with_rules_shown_.insert(state_dir);
    return status.has_value();
  }

  // Returns whether any has answered. Each build has its own, and one that fails must not hide the
  // others.
  bool add_dispatchers(const fs::path& state_dir) {
    const std::size_t before = texts_.size();
    for (const fs::path& socket : list_folder(state_dir, protocol::kSocketExtension)) {
      try {
        if (const auto status = protocol::ask_status(socket)) add_dispatcher(state_dir, *status);
      } catch (const Error& error) {
        failures_.emplace_back(error.what());
      }
    }
    return texts_.size() > before;
  }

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

  void add_postponed(const fs::path& state_dir, const fs::path& data_dir) {
    const fs::path project = state_dir.filename();
    if (state_dir != protocol::client_state_dir(data_dir, project) ||
        !fs::exists(data_dir / "projects" / project)) {
      return;
    }
    sdk::Summary table{.columns = {{"task"}, {"back in"}, {"reason"}}, .rows = {}};
    for (const auto& [name, reason, returns_in] :
         postponed_tasks(Project(project, data_dir, {}), wall_time())) {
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

  // A state directory without a dispatcher is shown if it has rules or a pause.
  void add_dormant(const fs::path& state_dir, const Arguments& args) {
    const auto has_limits = [](const fs::path& dir) {
      return fs::exists(dir / rules::kActiveRules) || rules::load_pause(dir, wall_time());
    };
    if (!has_limits(state_dir) &&
        !(follows_machine(state_dir) && has_limits(state_dir.parent_path())))
      return;
    // The machine's rules are shown with its projects, if it has any.
    if (protocol::is_machine_state_dir(state_dir) &&
        !protocol::client_state_dirs(state_dir.parent_path()).empty())
      return;
    const rules::RuleResult result = evaluate_active_rules(args, state_dir);
    json_["dormant"].push_back({{"state_dir", state_dir}, {"rules", rule_result_json(result)}});
    if (with_rules_shown_.contains(state_dir.parent_path()) && follows_machine(state_dir)) return;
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
  std::set<ProcessId> governors_;
  std::set<fs::path> with_rules_shown_;
  std::vector<std::string> failures_;
};

}  // namespace

int status(const Arguments& args) {
  StopSignals signals;
  do {
    const int exit_status = Survey().show(args);
    if (!args.watch) return exit_status;
  } while (!signals.take(now() + kWatchInterval));
  return kExitDone;
}

}  // namespace ebbwork::cli
