#pragma once

#include <map>
#include <mutex>

#include "src/planner/wisdom.h"
#include "src/platform/files.h"

namespace ebbwork::arrays {

// Plans for a plain program, which has no dispatcher to do it. Such a program may have threads and
// so cannot be forked; the trials are held in it. Any thread may use this.
class SoloPlanner : private planner::TrialRunner {
public:
  static SoloPlanner& get();

  // With wisdom in that state directory; if it is empty, only in memory.
  explicit SoloPlanner(fs::path state_dir);

  [[nodiscard]] const fs::path& state_dir() const { return state_dir_; }
  [[nodiscard]] const planner::Planner& planner() const { return planner_; }

  // For the CPU. Unless the wisdom has it, the variants are checked and raced first. A lack of
  // resources passes through, and nothing is learnt.
  planner::Plan plan_for(const planner::ProblemRef& ref);

  [[nodiscard]] planner::Wisdom wisdom() const;
  void learn(const planner::Wisdom& news);

private:
  std::optional<planner::CheckedVariant> check(const planner::ProblemRef& ref) override;
  void observe(const planner::ProblemRef& /*ref*/, const planner::Use& /*use*/) override {}

  planner::Plan hold_trials(const planner::TuningProblem& tuning_problem, std::int64_t older);

  fs::path state_dir_;
  device::Cpu cpu_ = device::Cpu::this_machine();
  planner::Planner planner_{cpu_, {}, this};

  mutable std::recursive_mutex mutex_;
  planner::Wisdom wisdom_;
  std::map<std::string, planner::Plan> settled_;  // by key
};

}  // namespace ebbwork::arrays
