#include "src/arrays/solo_planner.h"

#include "src/planner/tuner.h"
#include "src/platform/permissions.h"

namespace ebbwork::arrays {
namespace {

fs::path users_state_dir() try {
  fs::path folder = default_state_dir();
  make_folder(folder);
  return folder;
} catch (const Error&) {
  return {};
}

}  // namespace

SoloPlanner& SoloPlanner::get() {
  static SoloPlanner instance(users_state_dir());
  return instance;
}

SoloPlanner::SoloPlanner(fs::path state_dir) : wisdom_(std::move(state_dir)) {
  wisdom_.reload();
}

// If the trials lack resources, the reference runs. The program's own work may well need less.
std::optional<planner::CheckedVariant> SoloPlanner::check(const planner::ProblemRef& ref) try {
  return plan_for(ref).checked_winner();
} catch (const std::exception& error) {
  if (!is_transient(error)) throw;
  return std::nullopt;
}

planner::Plan SoloPlanner::plan_for(const planner::ProblemRef& ref) {
  const std::scoped_lock lock(mutex_);
  while (!settled_.contains(ref.key)) {
    try {
      const planner::Tuner tuner{.identity = cpu_.identity(),
                                 .effort = planner::Effort::kQuick,
                                 .cpu = cpu_,
                                 .tries_all = true};
      settled_.emplace(ref.key, tuner.settle(ref.tuning_problem(), wisdom_));
      wisdom_.save(planner::IfBusy::kWait);
    } catch (const planner::VariantRejected&) {
      continue;  // The next round goes on without that variant.
    }
  }
  return settled_.at(ref.key);
}

}  // namespace ebbwork::arrays
