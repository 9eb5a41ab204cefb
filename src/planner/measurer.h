#pragma once

#include <vector>

#include "src/planner/tuning_problem.h"
#include "src/planner/wisdom.h"

namespace ebbwork::planner {

// The condition that a plan is made for.
struct Load {
  int workers = 1;  // that are busy
  int threads = 1;  // of those, the trial's own; the rest are at real work
};

// Makes plans by trials: each variant is checked, and only then timed.
class Measurer {
public:
  // `loads` go from the lightest to the heaviest. `time_limit` is Trial's.
  Measurer(device::Cpu cpu, std::vector<Load> loads, Effort effort,
           Seconds time_limit = Seconds(20));

  // Whether `wisdom` has plans for the problem that this effort would not improve on: for loads
  // like these, and made among the variants as they are now. For Effort::kEstimate, whether
  // their winners have been checked on this host.
  [[nodiscard]] bool is_settled(const TuningProblem& tuning_problem, const Wisdom& wisdom) const;

  // Returns the problem's new plans and rejections. `earlier` names the sitting winners and the
  // quarantine. Effort::kEstimate checks the sitting winners, and keeps their plans if they pass.
  // It forks, so the caller must have only one thread.
  [[nodiscard]] Wisdom plan(const TuningProblem& tuning_problem, const Wisdom& earlier) const;

  // How many short races this effort would add to the first, if they can be spread over time.
  [[nodiscard]] int rematches() const;

  // Races the leaders of the plans in `earlier` once more. Those must have come from plan(), which
  // checked their variants, and rest on `races` races so far.
  [[nodiscard]] Wisdom rematch(const TuningProblem& tuning_problem, const Wisdom& earlier,
                               int races) const;

private:
  class Contest;

  [[nodiscard]] PlanKey key_for(const TuningProblem& tuning_problem, const Load& load) const {
    return {cpu_.identity(), tuning_problem.key, load.workers};
  }
  // Those that the CPU can run and that are not in quarantine, the reference first.
  [[nodiscard]] std::vector<const Candidate*> eligible(const TuningProblem& tuning_problem,
                                                       const Wisdom& wisdom) const;

  device::Cpu cpu_;
  std::vector<Load> loads_;
  Effort effort_;
  Seconds time_limit_;
};

}  // namespace ebbwork::planner
