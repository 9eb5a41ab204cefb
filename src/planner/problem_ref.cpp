#include "src/planner/problem_ref.h"

#include <map>
#include <utility>

#include "src/base/error.h"

namespace ebbwork::planner {
namespace {

// By the problem type's name and size.
auto& families() {
  static std::map<std::pair<std::string, std::size_t>, TuningProblem (*)(ByteView)> makers;
  return makers;
}

}  // namespace

bool ProblemRef::enrol(const char* type, std::size_t size,
                       TuningProblem (*make)(ByteView)) noexcept {
  return families().try_emplace({type, size}, make).second;
}

TuningProblem ProblemRef::tuning_problem() const {
  const auto family = families().find({type, representative.size()});
  if (family == families().end()) throw Error(fmt::format("{}: there is no such family", key));
  return family->second(representative);
}

}  // namespace ebbwork::planner
