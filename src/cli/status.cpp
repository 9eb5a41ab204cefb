#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

#include "ebbwork/base/signals.h"
#include "ebbwork/base/text.h"
#include "ebbwork/cli/boinc/project.h"
#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/output.h"
#include "ebbwork/protocol/messages.h"
#include "ebbwork/protocol/rendezvous.h"
#include "ebbwork/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

constexpr Seconds kPatience{5};
constexpr Seconds kWatchInterval{1};

struct Survey {
  std::vector<std::pair<fs::path, protocol::Status>> dispatchers;  // with their state directories
  std::vector<std::string> problems;
};

// One build's dispatcher must not hide another's, so problems are collected rather than thrown.
template <class Action>
void attempt(Survey& survey, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    survey.problems.emplace_back(error.what());
  }
}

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

void survey_state_dir(const fs::path& state_dir, Survey& survey) {
  for (const fs::path& socket : protocol::sockets_in(state_dir)) {
    attempt(survey, [&] {
      if (auto status = ask(socket)) survey.dispatchers.emplace_back(state_dir, std::move(*status));
    });
  }
}

Survey take_survey(const StatusOptions& options, const CommonOptions& common) {
  Survey survey;
  std::vector<fs::path> data_dirs = {options.boinc_dir};
  if (options.boinc_dir.empty()) {
    attempt(survey, [&] { survey_state_dir(common.offline_state_dir(), survey); });
    data_dirs.clear();
    if (common.state_dir.empty()) data_dirs = known_data_dirs(common.offline_state_dir());
  }
  for (const fs::path& data_dir : data_dirs) {
    attempt(survey, [&] {
      for (const fs::path& state_dir : protocol::client_state_dirs(data_dir)) {
        survey_state_dir(state_dir, survey);
      }
    });
  }
  return survey;
}

bool running(const protocol::TaskStatus& task) {
  return task.grant.cpus > 0;
}

std::optional<double> seconds_left(const protocol::TaskStatus& task) {
  if (!running(task) || task.fraction_per_s <= 0) return std::nullopt;
  return (1 - task.progress.fraction) / task.fraction_per_s;
}

std::string format_cpus(double cpus) {
  return fmt::format("{:.4g} CPU{}", cpus, cpus == 1 ? "" : "s");
}

std::string format_devices(const protocol::TaskStatus& task) {
  if (!running(task)) return "suspended";
  const std::optional<protocol::GpuShare>& gpu = task.grant.gpu;
  return format_cpus(task.grant.cpus) +
         (gpu ? fmt::format(", {} GPU {} (unused)", gpu->type, gpu->device) : "");
}

std::string format_survey(const Survey& survey) {
  if (survey.dispatchers.empty()) return survey.problems.empty() ? "No tasks are running.\n" : "";
  std::string text;
  for (const auto& [state_dir, status] : survey.dispatchers) {
    sdk::Summary table{
        .columns = {{"task"}, {"app"}, {"% done", 1}, {"% a minute", 1}, {"left"}, {"devices"}},
        .rows = {}};
    for (const protocol::TaskStatus& task : status.tasks) {
      const std::optional<double> left = seconds_left(task);
      table.rows.push_back({task.name, task.app, 100 * task.progress.fraction,
                            left ? 6000 * task.fraction_per_s : 0,
                            left ? format_duration(Seconds(*left)) : "-", format_devices(task)});
    }
    text += fmt::format(
        "{}Dispatcher {} in {}\nPool: {}, {} worker{}\n{}", text.empty() ? "" : "\n", status.pid,
        printable(state_dir.native()), format_cpus(status.pool_cpus), status.workers,
        status.workers == 1 ? "" : "s", status.tasks.empty() ? "No tasks.\n" : format_table(table));
  }
  return text;
}

Json task_json(const protocol::TaskStatus& task) {
  const std::optional<double> left = seconds_left(task);
  Json json = {{"name", task.name},
               {"app", task.app},
               {"state", running(task) ? "running" : "suspended"},
               {"fraction_done", task.progress.fraction},
               {"fraction_per_s", left ? task.fraction_per_s : 0},
               {"time_left_s", left ? Json(*left) : Json()},
               {"cpu_s", task.progress.cpu_s},
               {"granted_cpus", task.grant.cpus},
               {"granted_gpu", nullptr},
               {"devices", running(task) ? Json::array({"cpu"}) : Json::array()}};
  if (const std::optional<protocol::GpuShare>& gpu = task.grant.gpu) {
    json["granted_gpu"] = {{"type", gpu->type}, {"device", gpu->device}, {"share", gpu->share}};
  }
  return json;
}

Json survey_json(const Survey& survey) {
  Json dispatchers = Json::array();
  for (const auto& [state_dir, status] : survey.dispatchers) {
    Json tasks = Json::array();
    for (const protocol::TaskStatus& task : status.tasks) tasks.push_back(task_json(task));
    dispatchers.push_back({{"state_dir", state_dir},
                           {"pid", status.pid},
                           {"pool_cpus", status.pool_cpus},
                           {"workers", status.workers},
                           {"tasks", tasks}});
  }
  return {{"dispatchers", dispatchers}};
}

void show(const Survey& survey, bool watching, bool json) {
  if (json) {
    print_json(survey_json(survey), watching ? JsonLayout::kOneLine : JsonLayout::kIndented);
  } else if (watching) {
    print((can_redraw(STDOUT_FILENO) ? "\x1b[H\x1b[J" : "") + format_survey(survey) + '\n');
  } else {
    print(format_survey(survey));
  }
  for (const std::string& problem : survey.problems) report_failure("ebbwork", Error(problem));
}

}  // namespace

int status(const StatusOptions& options, const CommonOptions& common) {
  std::error_code denied;
  if (!options.boinc_dir.empty() && !fs::exists(options.boinc_dir, denied) && !denied) {
    throw InputError(options.boinc_dir, "there is no such folder");
  }
  StopSignals signals;
  while (true) {
    const Survey survey = take_survey(options, common);
    show(survey, options.watch, common.json);
    if (!options.watch) return survey.problems.empty() ? kExitDone : kExitFailed;
    std::array events = {readable(signals.fd())};
    wait_for_any(events, now() + kWatchInterval);
    if (signals.take()) return kExitDone;
  }
}

}  // namespace ebbwork::cli
