#include "src/cli/status/survey.h"

#include <fmt/format.h>

#include <set>

#include "src/cli/rules/rule_file.h"
#include "src/cli/status/governor_status.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// One that fails must not hide the others.
std::vector<protocol::Status> ask_dispatchers(const fs::path& state_dir,
                                              std::vector<std::string>& failures) {
  std::vector<protocol::Status> answers;
  for (const fs::path& socket : list_folder(state_dir, protocol::kSocketExtension)) {
    try {
      if (auto status = protocol::ask_status(socket)) answers.push_back(std::move(*status));
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  }
  return answers;
}

std::vector<PostponedTask> postponed_in(const fs::path& state_dir,
                                        const std::vector<fs::path>& data_dirs) {
  const fs::path project = state_dir.filename();
  for (const fs::path& data_dir : data_dirs) {
    if (state_dir == protocol::client_state_dir(data_dir, project) &&
        fs::exists(data_dir / "projects" / project)) {
      return postponed_tasks(Project(project, data_dir, {}), wall_time());
    }
  }
  return {};
}

bool has_limits_to_show(const fs::path& state_dir) {
  const auto has_limits = [](const fs::path& dir) {
    return fs::exists(dir / rules::kActiveRules) || rules::load_pause(dir, wall_time()) ||
           rules::load_throttle(dir, wall_time());
  };
  if (!has_limits(state_dir) &&
      !(follows_machine(state_dir) && has_limits(state_dir.parent_path())))
    return false;
  // The machine's rules are shown with its projects, if it has any.
  return !protocol::is_machine_state_dir(state_dir) ||
         protocol::client_state_dirs(state_dir.parent_path()).empty();
}

}  // namespace

Survey::Survey(const Arguments& args) {
  const std::vector<fs::path> data_dirs = chosen_data_dirs(args);
  std::set<ProcessId> governors;
  std::vector<std::string> failures;
  visits = for_each_rules_dir(args, false, [&](const fs::path& state_dir) {
    Place& place = places.emplace_back(Place{state_dir, ask_governor(state_dir)});
    place.is_governed = place.governor.has_value();
    // A governor with a state directory of its own answers in two.
    if (place.governor && !governors.insert(place.governor->pid).second) place.governor.reset();
    place.dispatchers = ask_dispatchers(state_dir, failures);
    place.postponed = postponed_in(state_dir, data_dirs);
    if (!place.is_governed && place.dispatchers.empty() && has_limits_to_show(state_dir))
      place.dormant = evaluate_active_rules(args, state_dir);
  });
  visits.failures.insert(visits.failures.begin(), failures.begin(), failures.end());
}

TaskView::TaskView(const protocol::TaskStatus& task) {
  const protocol::Grant& grant = task.grant;
  is_running = !grant.suspended() && (task.allowed_cpus > 0 || !task.allowed_gpus.empty());
  if (!is_running) state = grant.suspended() ? "suspended" : "paused";
  fraction_per_s = is_running ? std::max(task.fraction_per_s, 0.0) : 0;
  if (fraction_per_s > 0) time_left = Seconds((1 - task.progress.fraction) / fraction_per_s);

  std::vector<std::string> parts;
  if (const double granted = grant.cpus - grant.feeding_cpus; is_running && task.allowed_cpus > 0) {
    parts.push_back(task.allowed_cpus < 0.9999 * granted
                        ? fmt::format("{:.3g} of {}", task.allowed_cpus, format_cpus(granted))
                        : format_cpus(task.allowed_cpus));
  }
  for (const int gpu : task.allowed_gpus) parts.push_back(fmt::format("GPU {}", gpu));
  if (is_running) devices = fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace ebbwork::cli
