// The checks that the planner makes of the linear algebra's variants.

#include <gtest/gtest.h>

#include "kernels/linalg/opencl.h"
#include "problems.h"
#include "src/planner/tuning_problem.h"
#include "tests/support/opencl_device.h"

namespace ebbwork::kernels::linalg {
namespace {

std::vector<LinalgProblem> one_of_each_kind() {
  using enum Operation;
  std::vector<LinalgProblem> representatives;
  for (const Operation operation : {kSolve, kInverse, kTriangular, kHermitian, kEigen}) {
    for (const LinalgProblem& problem : problems_of(operation, 3, 1)) {
      if (std::ranges::count(representatives, problem.representative()) == 0)
        representatives.push_back(problem.representative());
    }
  }
  return representatives;
}

TEST(LinalgChecks, every_variant_passes) {
  for (const LinalgProblem& problem : in_both_precisions(one_of_each_kind())) {
    EXPECT_EQ(problem.representative(), problem);
    const planner::TuningProblem tuning_problem = planner::TuningProblem::of(problem);
    const planner::CheckResults expected = tuning_problem.expected();
    EXPECT_GT(tuning_problem.candidates.size(), 1U)
        << tuning_problem.key << " has only its reference";
    for (const planner::Candidate& candidate : tuning_problem.candidates) {
      SCOPED_TRACE(tuning_problem.key + ", " + candidate.name);
      for (const planner::CheckResults& results : candidate.run_checks()) {
        EXPECT_NO_THROW(compare(results, expected));
      }
      const planner::Timer timer = candidate.timer;
      EXPECT_GT(timer({}), Seconds());
    }
  }
}

TEST(LinalgChecks, an_error_in_the_tenth_digit_fails) {
  class Sloppy : public LinalgProblem::Kernel {
  public:
    void run(const LinalgProblem& problem, const Operands& operands) override {
      LinalgProblem::variants().front().build(problem)->run(problem, operands);
      array_of<double>(problem.vectors ? operands.vectors : operands.results)[0] *= 1 + 1e-10;
    }
  } sloppy;
  for (const LinalgProblem& problem : one_of_each_kind()) {
    EXPECT_THROW((void)problem.run_checks(sloppy), Error) << problem.describe();
  }
}

TEST(SlowOpenclChecks, every_variant_passes) {
  const opencl::Context& context = test::opencl_device();
  for (const LinalgProblem& problem : in_both_precisions(one_of_each_kind())) {
    const auto tuning_problem =
        opencl::TuningProblem::of<LinalgOnGpu>(context.gpu(), problem, problem);
    const planner::CheckResults expected = tuning_problem.expected();
    EXPECT_FALSE(tuning_problem.candidates.empty()) << tuning_problem.key;
    for (const opencl::Candidate& candidate : tuning_problem.candidates) {
      SCOPED_TRACE(tuning_problem.key + ", " + candidate.name);
      opencl::Queue queue = test::guarded_queue();
      EXPECT_NO_THROW(compare(candidate.run_checks(queue), expected));
      EXPECT_NO_THROW(queue.verify_guards());
    }
  }
}

}  // namespace
}  // namespace ebbwork::kernels::linalg
