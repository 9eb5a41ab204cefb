#include <gtest/gtest.h>

#include "src/planner/opencl/planner.h"
#include "src/planner/wisdom_cache.h"
#include "tests/support/doubling.h"
#include "tests/support/resource_limit.h"

namespace ebbwork::opencl {
namespace {

class OpenclPlanner : public testing::Test {
protected:
  // For a sound variant, and a likelier one whose check calls `fail`.
  void plan(void (*fail)()) {
    TuningProblem problem;
    problem.key = "made-up size=1";
    problem.expected = [] { return planner::CheckResults(); };
    for (const bool failing : {true, false}) {
      Candidate& candidate = problem.candidates.emplace_back();
      candidate.name = failing ? "failing" : "sound";
      candidate.estimate = failing ? 1 : 2;
      candidate.run_checks = [=](Queue& /*queue*/) {
        if (failing) fail();
        return planner::CheckResults();
      };
    }
    Planner(context).plan(problem, planner::Effort::kEstimate, false, wisdom);
  }

  Context context{discover().devices.at(0), {}};
  planner::WisdomCache wisdom{fs::path()};
};

TEST_F(OpenclPlanner, a_lack_of_resources_rejects_no_variant) {
  for (const auto fail : planner::shortages()) EXPECT_ANY_THROW(plan(fail));
  EXPECT_TRUE(wisdom.known()->empty());
}

TEST_F(OpenclPlanner, a_failure_to_compile_counts_only_while_resources_are_to_spare) {
  const auto fail = [] { throw CompileError("it does not compile"); };
  {
    const test::ResourceLimit limit = test::ResourceLimit::spare_descriptors(2);
    EXPECT_THROW(plan(fail), TransientError);
  }
  EXPECT_TRUE(wisdom.known()->empty());
  plan(fail);
  EXPECT_EQ(wisdom.known()->rejections().size(), 1);
}

}  // namespace
}  // namespace ebbwork::opencl
