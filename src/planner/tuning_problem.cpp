#include "src/planner/tuning_problem.h"

#include <algorithm>

namespace ebbwork::planner {

std::vector<TuningProblem> ProblemSet::tuning_problems() const {
  std::vector<TuningProblem> all;
  all.reserve(tuning_problems_.size());
  for (const auto& [key, tuning_problem] : tuning_problems_) all.push_back(tuning_problem);
  std::ranges::stable_sort(all, std::greater(), &TuningProblem::weight);
  return all;
}

}  // namespace ebbwork::planner
