
#include <algorithm>

#include "rules/rulebook.h"
#include "src/base/lists.h"
#include "src/cli/doctor/checks.h"
#include "src/device/topology.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/bundled_files.h"

namespace ebbwork::cli {
namespace {

Check check_access(const fs::path& state_dir) {
  const fs::path folder = nearest_existing(state_dir);
  const std::error_code obstacle = obstacle_to(folder / "", kToRead | kToWrite | kToRun);
  if (!obstacle) {
    return {"permissions", Check::kOk, state_dir.native() + " may be written"};
  }
  if (obstacle == std::errc::permission_denied) {
    return {"permissions", Check::kFault, explain_denial(folder)};
  }
  return {"permissions", Check::kFault, fmt::format("{}: {}", folder.native(), obstacle.message()),
          "It has to be a folder on a disk that can be written."};
}

void check_wisdom(const fs::path& state_dir, Checks& checks) {
  // This does not use load_wisdom(), which would rename a damaged file.
  std::vector<fs::path> files = find_bundled(planner::kWisdomFile);
  if (const fs::path own = state_dir / planner::kWisdomFile; fs::exists(own)) files.push_back(own);
  planner::Wisdom wisdom;
  for (const fs::path& file : files) {
    try {
      wisdom.merge(planner::read_wisdom(file));
    } catch (const Error& error) {
      checks.push_back({"wisdom", Check::kFault, error.what(),
                        "Unless a newer ebbwork needs it, delete it and run `ebbwork bench`."});
    }
  }

  const std::vector<device::Cpu> cpus = device::core_kinds();
  const auto measured = std::ranges::count_if(wisdom.plans(), [&cpus](const auto& entry) {
    return entry.second.effort != planner::Effort::kEstimate &&
           contains(cpus, entry.first.device, &device::Cpu::identity);
  });
  if (measured > 0) {
    checks.push_back(
        {"wisdom", Check::kOk, fmt::format("measured plans for this CPU: {}", measured)});
  } else {
    checks.push_back({"wisdom", Check::kNote, "no kernel has been timed on this CPU",
                      "Tasks see to that over some hours; `ebbwork bench --quick` does it now."});
  }
  for (const auto& [key, rejection] : wisdom.rejections()) {
    if (key.host != planner::this_host() || rejection.reason.empty()) continue;
    checks.push_back({"wisdom", Check::kNote,
                      fmt::format("{} is rejected for {} on {}: {}", key.variant, key.problem,
                                  key.device, rejection.reason),
                      "Another variant does its work. `ebbwork bench --again` retries it."});
  }
}

}  // namespace

void check_active_rules(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks) {
  const rules::Rulebook rulebook(state_dir, {}, sdk::names_of(apps));
  if (const std::optional<std::string>& error = rulebook.error()) {
    checks.push_back(
        {"rules", Check::kFault, *error, "Mend that, or choose others with `ebbwork rules use`."});
  } else {
    checks.push_back({"rules", Check::kOk,
                      rulebook.files() ? "active.rules has no mistake" : "none are in use"});
  }
  if (const std::optional<WallTime> end = rules::load_pause(state_dir, wall_time())) {
    checks.push_back({"rules", Check::kNote,
                      "work is paused " + rules::describe_pause(*end, wall_time()),
                      "`ebbwork resume` ends that."});
  }
}

void check_state_dir(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks) {
  checks.push_back(check_access(state_dir));
  if (checks.back().verdict == Check::kFault && !can_access(state_dir, kToRun)) return;
  check_active_rules(apps, state_dir, checks);
  check_wisdom(state_dir, checks);
}

}  // namespace ebbwork::cli
