#include "src/planner/tuning_problem.h"

#include <algorithm>
#include <utility>

#include "src/base/lists.h"
#include "src/base/lookup.h"

namespace ebbwork::planner {
namespace {

// The key is the name and the size of a family's problem type.
auto& families() {
  static std::map<std::pair<std::string, std::size_t>, TuningProblem (*)(ByteView)> makers;
  return makers;
}

}  // namespace

bool ProblemRef::register_family(const char* type, std::size_t size,
                                 TuningProblem (*make)(ByteView)) noexcept {
  return families().try_emplace({type, size}, make).second;
}

TuningProblem ProblemRef::tuning_problem() const {
  if (const auto maker = lookup(families(), {type, shape.size()})) return (*maker)(shape);
  throw Error(fmt::format("{}: there is no such family", key));
}

std::vector<TuningProblem> ProblemSet::tuning_problems() const {
  std::vector<TuningProblem> all = transformed(std::views::values(problems_), std::identity());
  std::ranges::stable_sort(all, std::greater(), &TuningProblem::weight);
  return all;
}

}  // namespace ebbwork::planner
