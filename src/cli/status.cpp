#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "rules/rulebook.h"
#include "src/base/serial.h"
#include "src/base/text.h"
#include "src/cli/boinc/postponed.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_result.h"
#include "src/platform/signals.h"
#include "src/protocol/messages.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr Seconds kPatience{5};
constexpr Seconds kWatchInterval{1};

struct Dispatcher {
  fs::path state_dir;
  protocol::Status status;
  std::optional<rules::RuleResult> rule_result;
};

struct Survey {
  std::vector<Dispatcher> dispatchers;
  // The state directories that have no dispatcher, but have rules or a pause.
  std::vector<std::pair<fs::path, rules::RuleResult>> dormant;
  std::map<fs::path, std::vector<PostponedTask>> postponed;  // by state directory
  std::vector<std::string> problems;
};

std::optional<protocol::Status> ask(const fs::path& socket) {
  std::optional<protocol::Connection> connection = protocol::connect_to(socket);
  if (!connection) return std::nullopt;
  try {
    connection->send(protocol::pack(protocol::AskStatus{}));
    const std::optional<protocol::Frame> answer = connection->receive(now() + kPatience);
    if (!answer && connection->closed()) return std::nullopt;
    if (!answer) throw Error("the dispatcher does not answer");
    protocol::Message message = protocol::unpack(answer->body);
    if (auto* status = std::get_if<protocol::Status>(&message)) return std::move(*status);
    throw Error("the dispatcher gave no status");
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", socket.native(), error.what()));
  }
}

void survey_state_dir(const sdk::Apps& apps, const fs::path& state_dir, Survey& survey) {
  const std::size_t before = survey.dispatchers.size();
  for (const fs::path& socket : protocol::sockets_in(state_dir)) {
    // One build's dispatcher must not hide another's.
    try {
      std::optional<protocol::Status> status = ask(socket);
      if (!status) continue;
      std::optional<rules::RuleResult> rule_result;
      if (!status->rule_result.empty())
        rule_result = decode<rules::RuleResult>(status->rule_result);
      survey.dispatchers.push_back({state_dir, std::move(*status), std::move(rule_result)});
    } catch (const Error& error) {
      survey.problems.emplace_back(error.what());
    }
  }
  const bool has_rules =
      fs::exists(state_dir / rules::kActiveRules) || rules::load_pause(state_dir, wall_time());
  if (survey.dispatchers.size() > before || !has_rules) return;
  rules::Machine machine;
  const rules::Moment moment{static_cast<double>(device::usable_cores())};
  survey.dormant.emplace_back(
      state_dir,
      rules::Rulebook(state_dir, {}, sdk::names_of(apps)).evaluate(machine, machine, moment));
}

Survey take_survey(const sdk::Apps& apps, const CommonOptions& common) {
  Survey survey;
  const std::vector<fs::path> data_dirs = Places::of(common).data_dirs;
  const auto look = [&](const fs::path& state_dir) {
    survey_state_dir(apps, state_dir, survey);
    for (const fs::path& data_dir : data_dirs) {
      const fs::path name = state_dir.filename();
      if (state_dir != protocol::client_state_dir(data_dir, name)) continue;
      if (!fs::exists(data_dir / "projects" / name)) continue;
      std::vector<PostponedTask> tasks = postponed_tasks(Project(name, data_dir, {}), wall_time());
      if (!tasks.empty()) survey.postponed[state_dir] = std::move(tasks);
    }
  };
  const std::vector<std::string> failures = for_each_state_dir(common, false, look);
  survey.problems.insert(survey.problems.end(), failures.begin(), failures.end());
  return survey;
}

bool running(const protocol::TaskStatus& task) {
  return !task.grant.suspended() && (task.allowed_cpus > 0 || !task.allowed_gpus.empty());
}

std::string_view state_of(const protocol::TaskStatus& task) {
  if (task.grant.suspended()) return "suspended";
  return running(task) ? "running" : "paused";
}

std::optional<double> seconds_left(const protocol::TaskStatus& task) {
  if (!running(task) || task.fraction_per_s <= 0) return std::nullopt;
  return (1 - task.progress.fraction) / task.fraction_per_s;
}

std::string format_cpus(double cpus) {
  return fmt::format("{:.4g} CPU{}", cpus, cpus == 1 ? "" : "s");
}

std::string format_devices(const protocol::TaskStatus& task) {
  if (!running(task)) return std::string(state_of(task));
  std::vector<std::string> parts;
  if (const double granted = task.grant.cpus - task.grant.feeding_cpus; task.allowed_cpus > 0) {
    parts.push_back(task.allowed_cpus < 0.9999 * granted
                        ? fmt::format("{:.3g} of {}", task.allowed_cpus, format_cpus(granted))
                        : format_cpus(task.allowed_cpus));
  }
  for (const int gpu : task.allowed_gpus) parts.push_back(fmt::format("GPU {}", gpu));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string_view state_of(const protocol::GpuStatus& gpu) {
  // In the order of the enumeration.
  constexpr std::array kNames = {"working", "idle", "excluded", "backing off", "missing"};
  return kNames.at(static_cast<std::size_t>(gpu.state));
}

std::string format_gpus(const std::vector<protocol::GpuStatus>& gpus) {
  std::string text;
  for (const protocol::GpuStatus& gpu : gpus) {
    std::string line =
        fmt::format("GPU{}: {}, {}", gpu.number ? fmt::format(" {}", *gpu.number) : "", gpu.name,
                    state_of(gpu));
    if (gpu.retry_in_s > 0) line += " for " + format_duration(Seconds(gpu.retry_in_s));
    if (gpu.faults > 0) line += fmt::format("; fault {}", gpu.faults);
    if (!gpu.last_fault.empty()) line += ": " + gpu.last_fault;
    text += printable(line) + '\n';
  }
  return text;
}

std::string format_dispatcher(const Dispatcher& dispatcher) {
  const protocol::Status& status = dispatcher.status;
  sdk::Summary table{
      .columns = {{"task"}, {"app"}, {"% done", 1}, {"% a minute", 1}, {"left"}, {"devices"}},
      .rows = {}};
  for (const protocol::TaskStatus& task : status.tasks) {
    const std::optional<double> left = seconds_left(task);
    table.rows.push_back({task.name, task.app, 100 * task.progress.fraction,
                          left ? 6000 * task.fraction_per_s : 0,
                          left ? format_duration(Seconds(*left)) : "-", format_devices(task)});
  }
  return fmt::format("Dispatcher {} in {}\nPool: {}, {} worker{}\n{}{}{}", status.pid,
                     printable(dispatcher.state_dir.native()), format_cpus(status.pool_cpus),
                     status.workers, status.workers == 1 ? "" : "s", format_gpus(status.gpus),
                     status.tasks.empty() ? "No tasks.\n" : format_table(table),
                     dispatcher.rule_result ? format_rule_result(*dispatcher.rule_result) : "");
}

std::string format_postponed(const fs::path& state_dir, const std::vector<PostponedTask>& tasks) {
  sdk::Summary table{.columns = {{"task"}, {"back in"}, {"reason"}}, .rows = {}};
  for (const auto& [name, reason, returns_in] : tasks) {
    table.rows.push_back(
        {name, returns_in > Seconds() ? format_duration(returns_in) : "its turn", reason});
  }
  return fmt::format("{} postponed in {}\n{}",
                     tasks.size() == 1 ? "1 task is" : fmt::format("{} tasks are", tasks.size()),
                     printable(state_dir.native()), format_table(table));
}

std::string format_survey(const Survey& survey) {
  std::vector<std::string> parts;
  parts.reserve(survey.dispatchers.size() + survey.dormant.size());
  for (const Dispatcher& dispatcher : survey.dispatchers)
    parts.push_back(format_dispatcher(dispatcher));
  std::map<fs::path, std::string> others;
  for (const auto& [state_dir, tasks] : survey.postponed) {
    others[state_dir] = format_postponed(state_dir, tasks);
  }
  for (const auto& [state_dir, rule_result] : survey.dormant) {
    const std::string none = "No tasks are running in " + printable(state_dir.native()) + '\n';
    others.try_emplace(state_dir, none).first->second += format_rule_result(rule_result);
  }
  for (const auto& [state_dir, text] : others) parts.push_back(text);
  if (parts.empty() && survey.problems.empty()) return "No tasks are running.\n";
  return fmt::to_string(fmt::join(parts, "\n"));
}

Json task_json(const protocol::TaskStatus& task) {
  const std::optional<double> left = seconds_left(task);
  Json json = {{"name", task.name},
               {"app", task.app},
               {"state", state_of(task)},
               {"fraction_done", task.progress.fraction},
               {"fraction_per_s", left ? task.fraction_per_s : 0},
               {"time_left_s", left ? Json(*left) : Json()},
               {"cpu_s", task.progress.cpu_s},
               {"granted_cpus", task.grant.cpus},
               {"allowed_cpus", task.allowed_cpus},
               {"granted_gpu", nullptr},
               {"devices", Json::array()}};
  if (running(task) && task.allowed_cpus > 0) json["devices"].push_back("cpu");
  for (const int gpu : task.allowed_gpus) json["devices"].push_back(fmt::format("gpu {}", gpu));
  if (!task.grant.gpus.empty()) {
    const protocol::GpuShare& gpu = task.grant.gpus.front();
    json["granted_gpu"] = {
        {"type", gpu.type}, {"device", gpu.number.value_or(gpu.device)}, {"share", gpu.share}};
  }
  return json;
}

Json gpu_json(const protocol::GpuStatus& gpu) {
  return {{"number", gpu.number ? Json(*gpu.number) : Json()},
          {"name", gpu.name},
          {"state", state_of(gpu)},
          {"pid", gpu.pid != 0 ? Json(gpu.pid) : Json()},
          {"queues", gpu.queues},
          {"faults", gpu.faults},
          {"last_fault", gpu.last_fault},
          {"retry_in_s", gpu.retry_in_s}};
}

Json survey_json(const Survey& survey) {
  Json dispatchers = Json::array();
  for (const auto& [state_dir, status, rule_result] : survey.dispatchers) {
    Json tasks = Json::array();
    for (const protocol::TaskStatus& task : status.tasks) tasks.push_back(task_json(task));
    Json gpus = Json::array();
    for (const protocol::GpuStatus& gpu : status.gpus) gpus.push_back(gpu_json(gpu));
    dispatchers.push_back({{"state_dir", state_dir},
                           {"pid", status.pid},
                           {"pool_cpus", status.pool_cpus},
                           {"workers", status.workers},
                           {"gpus", gpus},
                           {"tasks", tasks},
                           {"rules", rule_result ? rule_result_json(*rule_result) : Json()}});
  }
  Json dormant = Json::array();
  for (const auto& [state_dir, rule_result] : survey.dormant) {
    dormant.push_back({{"state_dir", state_dir}, {"rules", rule_result_json(rule_result)}});
  }
  Json postponed = Json::array();
  for (const auto& [state_dir, tasks] : survey.postponed) {
    for (const PostponedTask& task : tasks) {
      postponed.push_back({{"state_dir", state_dir},
                           {"name", task.name},
                           {"reason", task.reason},
                           {"returns_in_s", task.returns_in.count()}});
    }
  }
  return {{"dispatchers", dispatchers}, {"dormant", dormant}, {"postponed", postponed}};
}

void show(const Survey& survey, bool watching, bool json) {
  if (json) {
    print_json(survey_json(survey), watching ? JsonLayout::kOneLine : JsonLayout::kIndented);
  } else if (watching) {
    print((can_redraw(STDOUT_FILENO) ? "\x1b[H\x1b[J" : "") + format_survey(survey) + '\n');
  } else {
    print(format_survey(survey));
  }
}

}  // namespace

int status(const sdk::Apps& apps, const StatusOptions& options, const CommonOptions& common) {
  StopSignals signals;
  while (true) {
    const Survey survey = take_survey(apps, common);
    show(survey, options.watch, common.json);
    const int outcome = report_failures(survey.problems);
    if (!options.watch) return outcome;
    std::array events = {readable(signals.fd())};
    wait_for_any(events, now() + kWatchInterval);
    if (signals.take()) return kExitDone;
  }
}

}  // namespace ebbwork::cli
