// Which device an operation goes to, and how it runs if that is the CPU.
#pragma once

#include "src/arrays/backend.h"
#include "src/arrays/operations.h"
#include "src/arrays/solo_planner.h"
#include "src/planner/plans.h"
#include "src/planner/scope.h"

namespace ebbwork::arrays::detail {

// Below this share of the smallest representative, asking the planner would take longer than the
// work.
inline constexpr double kSmallestPlanned = 1.0 / 64;

struct Request {
  Problem problem;
  Element element;
  const Custom* custom;
  std::vector<const Storage*> operands;
  std::size_t result_bytes;
};

// Whether the request should run on the backend, which must have room for it.
bool goes_to(Backend& backend, const Request& request);

// How many matrices the backend can take at once, if the largest operand has `bytes` for each.
std::size_t matrices_that_fit(Backend& backend, std::size_t bytes);
std::size_t matrices_that_fit(Backend& backend, const kernels::LinalgProblem& problem);

// Copies the inputs to the backend, runs the problem there, and copies the outputs back.
void run_round_trip(Backend& backend, const kernels::LinalgProblem& problem,
                    const kernels::Operands& operands);

template <planner::Family Family, class... Arguments>
void run_on_cpu(const Family& problem, const Arguments&... arguments) {
  if (scale_of(problem) < kSmallestPlanned) {
    Family::variants().front().build(problem)->run(arguments...);
    return;
  }
  const planner::Planner* const hosts = planner::Scope::current();
  planner::Planned<Family> planned;
  planned.follow(hosts != nullptr ? *hosts : SoloPlanner::get().planner(), problem);
  planned.run(arguments...);
}

}  // namespace ebbwork::arrays::detail
