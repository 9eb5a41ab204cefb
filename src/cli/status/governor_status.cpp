#include "src/cli/status/governor_status.h"

#include <array>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/rules/rule_result.h"

namespace ebbwork::cli {
namespace {

// These are in the order of their enumerations.
constexpr std::array kMethods = {"signals", "dispatcher", "client", "client", "none"};
constexpr std::array kSuspensions = {"none", "in force", "overridden"};

const char* method_of(const governor::TaskStatus& task) {
  return kMethods.at(static_cast<std::size_t>(task.limit.method));
}

// Null unless the task is limited in an unusual way.
const char* remark_on(const governor::TaskStatus& task) {
  using enum governor::Method;
  if (task.limit.method == kClientOutOfReach) {
    return "runs in a virtual machine, in a container or as another user, so it is limited through "
           "the client, which suspends other tasks with it";
  }
  if (task.limit.method == kClientForTimeLimit && task.limit.share < 1) {
    return "has used much of its time limit, so it is limited only through the client, and no "
           "further than the other tasks";
  }
  return task.limit.method == kNone ? "is not CPU intensive, so it is left alone" : nullptr;
}

// Null unless a rule holds the task back.
const rules::Origin* binding_rule(const governor::TaskLimit& limit) {
  return limit.rule && limit.share < 1 ? &*limit.rule : nullptr;
}

std::string describe_limit(const governor::TaskLimit& limit) {
  if (limit.share >= 1) return "none";
  return limit.share > 0 ? fmt::format("{:.3g}%", 100 * limit.share) : "paused";
}

std::string describe_suspension(std::string_view work, governor::Suspension suspension) {
  using enum governor::Suspension;
  if (suspension == kInForce) return fmt::format("{} is suspended through the client.\n", work);
  return suspension == kOverridden
             ? fmt::format("{} would be suspended, but you have told BOINC to run.\n", work)
             : "";
}

Json governed_task_json(const governor::TaskStatus& task) {
  const char* const remark = remark_on(task);
  const rules::Origin* const rule = binding_rule(task.limit);
  return {{"name", task.name},
          {"app", task.app},
          {"project", task.project},
          {"pid", task.pid != 0 ? Json(task.pid) : Json()},
          {"fraction_done", task.fraction_done},
          {"granted_cpus", task.cpus},
          {"uses_gpu", task.uses_gpu},
          {"gpu", or_null(task.gpu)},
          {"limit_percent", number_json(100 * task.limit.share)},
          {"set_by", rule != nullptr ? origin_json(*rule) : Json()},
          {"limited_by", method_of(task)},
          {"remark", remark != nullptr ? Json(remark) : Json()}};
}

}  // namespace

std::optional<governor::Status> ask_governor(const fs::path& state_dir) {
  const fs::path socket = state_dir / governor::kSocketName;
  std::optional<Fd> connected = connect_to(socket);
  if (!connected) return std::nullopt;
  try {
    governor::StatusChannel channel(std::move(*connected));
    std::optional<governor::Status> status = channel.receive(now() + Seconds(5));
    if (!status && !channel.closed()) throw Error("the governor does not answer");
    return status;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", socket.native(), error.what()));
  }
}

std::string describe_device(const governor::TaskStatus& task) {
  if (task.uses_gpu) return task.gpu ? fmt::format("GPU {}", *task.gpu) : "a GPU";
  return format_cpus(task.cpus);
}

std::string format_governor(const governor::Status& status) {
  std::string text =
      fmt::format("Governor {} of the client in {}\n", status.pid, printable(status.data_dir));
  if (!status.problem.empty()) {
    text += fmt::format(
        "{}: {}\n",
        status.connected ? "No pause can go through the client" : "Waiting for the client",
        printable(status.problem));
  }
  text += describe_suspension("All work", status.all_work) +
          describe_suspension("Work on GPUs", status.gpu_work);
  sdk::Summary table{
      .columns =
          {{"task"}, {"project"}, {"app"}, {"% done", 1}, {"devices"}, {"limit"}, {"set by"}},
      .rows = {}};
  std::string remarks;
  for (const governor::TaskStatus& task : status.tasks) {
    const rules::Origin* const rule = binding_rule(task.limit);
    table.rows.push_back({task.name, task.project, task.app, 100 * task.fraction_done,
                          describe_device(task), describe_limit(task.limit),
                          rule != nullptr ? rule->describe() : "-"});
    if (const char* const remark = remark_on(task))
      remarks += fmt::format("{} {}.\n", printable(task.name), remark);
  }
  text += status.tasks.empty() && status.connected ? "No tasks.\n" : format_table(table) + remarks;
  return text + (status.rule_result ? format_rule_result(*status.rule_result) : "");
}

Json governor_json(const governor::Status& status) {
  return {{"pid", status.pid},
          {"data_dir", status.data_dir},
          {"connected", status.connected},
          {"problem", status.problem.empty() ? Json() : Json(status.problem)},
          {"suspension", kSuspensions.at(static_cast<std::size_t>(status.all_work))},
          {"gpu_suspension", kSuspensions.at(static_cast<std::size_t>(status.gpu_work))},
          {"tasks", transformed(status.tasks, governed_task_json)},
          {"rules", status.rule_result ? rule_result_json(*status.rule_result) : Json()}};
}

}  // namespace ebbwork::cli
