#pragma once

#include <map>
#include <mutex>

#include "src/planner/wisdom_cache.h"

namespace ebbwork::arrays {

// Plans for a plain program, which has no dispatcher to do it. The trials are held in the
// program's own process. Any thread may use this.
class SoloPlanner : private planner::TrialRunner {
public:
  static SoloPlanner& get();

  // It keeps its wisdom in that state directory, or only in memory if the path is empty.
  explicit SoloPlanner(fs::path state_dir);

  [[nodiscard]] planner::WisdomCache& wisdom() { return wisdom_; }
  [[nodiscard]] const planner::Planner& planner() const { return planner_; }

  // For the CPU. Unless the wisdom has it, the variants are checked and raced first. A lack of
  // resources passes through, and nothing is learnt.
  planner::Plan plan_for(const planner::ProblemRef& ref);

private:
  std::optional<planner::CheckedVariant> check(const planner::ProblemRef& ref) override;

  planner::WisdomCache wisdom_;
  device::Cpu cpu_ = device::Cpu::this_machine();
  planner::Planner planner_{cpu_, {}, this};

  std::recursive_mutex mutex_;
  std::map<std::string, planner::Plan> settled_;  // by key
};

}  // namespace ebbwork::arrays
