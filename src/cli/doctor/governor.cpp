#include "rules/stored.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/cli/boinc/preferences.h"
#include "src/cli/boinc/service.h"
#include "src/cli/doctor/checks.h"
#include "src/cli/status/governor_status.h"
#include "src/platform/process.h"

namespace ebbwork::cli {
namespace {

bool service_is_enabled(const fs::path& data_dir) {
  return ClientService::of(data_dir) &&
         output_of({"systemctl", "is-enabled", "--quiet", "ebbwork-govern.service"});
}

Check check_connection(const governor::Status& status, const fs::path& data_dir) {
  if (status.problem.empty())
    return {"governor", Check::kOk, "it keeps the tasks of all projects within the rules"};
  if (status.connected) {
    return {"governor", Check::kFault, "no pause can go through the client: " + status.problem,
            "Run it as the client's user. If the password has been changed, restart the client."};
  }
  const std::optional<ClientService> service = ClientService::of(data_dir);
  if ((service && service->is_running()) || is_client_running(data_dir)) {
    return {"governor", Check::kFault, status.problem,
            "Run it as the client's user, and give it the client's port with --gui-rpc-port."};
  }
  return {"governor", Check::kNote, "it is waiting for the client"};
}

void check_limits(const governor::Status& status, const fs::path& data_dir, Checks& checks) {
  if (status.rule_result && status.rule_result->file.empty()) {
    checks.push_back({"governor", Check::kNote, "it has no rules to follow",
                      "Choose some with `ebbwork rules use`."});
  }
  for (const governor::TaskStatus& task : status.tasks) {
    if (task.limit.method != governor::Method::kClientOutOfReach || task.limit.share >= 1) continue;
    checks.push_back(
        {"governor", Check::kNote,
         task.name + " is out of its reach, so that task's limit holds back the others too",
         "To let them run, suspend that task in BOINC Manager."});
  }
  for (const fs::path& state_dir : protocol::client_state_dirs(data_dir)) {
    if (!rules::has_own_rules(state_dir)) continue;
    checks.push_back({"governor", Check::kNote,
                      state_dir.filename().native() + " has its own rules for ebbwork's tasks",
                      "`ebbwork rules use` gives all projects the same."});
  }
  try {
    if (const double percent = read_preferences(data_dir).cpu_usage_limit_percent;
        percent > 0 && percent < 100) {
      checks.push_back(
          {"governor", Check::kNote,
           fmt::format("BOINC also throttles all tasks, to {:.0f}% of the CPU time", percent),
           "Set that preference to 100%, and use a rule, which is smoother."});
    }
  } catch (const Error& error) {
    checks.push_back({"governor", Check::kNote, error.what()});
  }
}

}  // namespace

bool check_governor(const sdk::Apps& apps, const fs::path& data_dir, Checks& checks) {
  const fs::path machine_dir = protocol::machine_state_dir(data_dir);
  if (const std::optional<governor::Status> status = ask_governor(machine_dir)) {
    checks.push_back(check_connection(*status, data_dir));
    check_active_rules(apps, machine_dir, checks);
    check_limits(*status, data_dir, checks);
    return true;
  }
  if (service_is_enabled(data_dir)) {
    checks.push_back({"governor", Check::kFault, "its service is enabled, but is not running",
                      "`journalctl -u ebbwork-govern` says why. `sudo systemctl start "
                      "ebbwork-govern` starts it."});
    return true;
  }
  if (protocol::is_data_dir(data_dir)) {
    checks.push_back({"governor", Check::kNote,
                      "it is not running, so the rules bind only ebbwork's own tasks",
                      ClientService::of(data_dir)
                          ? "For all projects, run `sudo systemctl enable --now ebbwork-govern`."
                          : "For all projects, run `ebbwork govern`."});
  }
  return false;
}

}  // namespace ebbwork::cli
