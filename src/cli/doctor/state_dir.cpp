#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "rules/rulebook.h"
#include "src/cli/doctor/checks.h"
#include "src/device/topology.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/bundled_files.h"

namespace ebbwork::cli {
namespace {

Check check_access(const fs::path& state_dir) {
  fs::path folder = state_dir;
  while (access(folder.c_str(), F_OK) != 0 && errno == ENOENT) folder = folder.parent_path();
  if (access((folder / "").c_str(), R_OK | W_OK | X_OK) == 0) {
    return {"permissions", Check::Verdict::kOk, state_dir.native() + " may be written"};
  }
  if (errno == EACCES) {
    return {"permissions", Check::Verdict::kFault, explain_denial(folder)};
  }
  return {"permissions", Check::Verdict::kFault,
          fmt::format("{}: {}", folder.native(), std::generic_category().message(errno)),
          "It has to be a folder on a disk that can be written."};
}

void check_active_rules(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks) {
  const fs::path file = state_dir / rules::kActiveRules;
  const rules::Rulebook rulebook(state_dir, {}, sdk::names_of(apps));
  if (const std::optional<std::string>& error = rulebook.error()) {
    checks.push_back({"rules", Check::Verdict::kFault, *error,
                      "Mend that, or choose others with `ebbwork rules use`."});
  } else {
    checks.push_back({"rules", Check::Verdict::kOk,
                      fs::exists(file) ? "active.rules has no mistake" : "none are in use"});
  }
  if (const std::optional<WallTime> end = rules::load_pause(state_dir, wall_time())) {
    checks.push_back({"rules", Check::Verdict::kNote,
                      "work is paused " + rules::describe_pause(*end, wall_time()),
                      "`ebbwork resume` ends that."});
  }
}

// load_wisdom() would set a damaged file aside.
planner::Wisdom read_all_wisdom(const fs::path& state_dir, Checks& checks) {
  std::vector<fs::path> files = find_bundled(planner::kWisdomFile);
  if (const fs::path own = state_dir / planner::kWisdomFile; fs::exists(own)) files.push_back(own);
  planner::Wisdom wisdom;
  for (const fs::path& file : files) {
    try {
      wisdom.merge(planner::read_wisdom(file));
    } catch (const Error& error) {
      checks.push_back({"wisdom", Check::Verdict::kFault, error.what(),
                        "Unless a newer ebbwork needs it, delete it and run `ebbwork bench`."});
    }
  }
  return wisdom;
}

void check_wisdom(const fs::path& state_dir, Checks& checks) {
  const planner::Wisdom wisdom = read_all_wisdom(state_dir, checks);
  const std::vector<device::Cpu> cpus = device::core_kinds();
  const auto measured = std::ranges::count_if(wisdom.plans(), [&cpus](const auto& entry) {
    return entry.second.effort != planner::Effort::kEstimate &&
           std::ranges::count(cpus, entry.first.device, &device::Cpu::identity) > 0;
  });
  if (measured > 0) {
    checks.push_back(
        {"wisdom", Check::Verdict::kOk, fmt::format("measured plans for this CPU: {}", measured)});
  } else {
    checks.push_back({"wisdom", Check::Verdict::kNote, "no kernel has been timed on this CPU",
                      "Tasks see to that over some hours; `ebbwork bench --quick` does it now."});
  }
  for (const auto& [key, rejection] : wisdom.rejections()) {
    if (key.host != planner::this_host() || rejection.reason.empty()) continue;
    checks.push_back({"wisdom", Check::Verdict::kNote,
                      fmt::format("{} is rejected for {} on {}: {}", key.variant, key.problem,
                                  key.device, rejection.reason),
                      "Another variant does its work. `ebbwork bench --again` retries it."});
  }
}

}  // namespace

void check_state_dir(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks) {
  checks.push_back(check_access(state_dir));
  if (checks.back().verdict == Check::Verdict::kFault && access(state_dir.c_str(), X_OK) != 0)
    return;
  check_active_rules(apps, state_dir, checks);
  check_wisdom(state_dir, checks);
}

}  // namespace ebbwork::cli
