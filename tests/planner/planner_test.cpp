#include "src/planner/planner.h"

#include <gtest/gtest.h>

#include "src/planner/plans.h"
#include "tests/support/doubling.h"

namespace ebbwork::planner {
namespace {

class PlannerTest : public testing::Test {
protected:
  PlannerTest() {
    reset_doublers();
    register_doubler<Doubler<1, 4>>("narrow", kNarrow);
    register_doubler<Doubler<1, 16>>("wide", kWide);
  }

  [[nodiscard]] std::string chosen(std::size_t size, const CheckedVariants& winners = {}) const {
    return Planner(cpu, winners).choose(DoublingProblem{size}).variant->algorithm;
  }

  device::Cpu cpu{{kWide, kNarrow}};
};

TEST_F(PlannerTest, chooses_the_cheapest_variant_that_applies) {
  EXPECT_EQ(chosen(32), "wide");
  EXPECT_EQ(chosen(8), "narrow");
  EXPECT_EQ(chosen(7), "reference");
}

TEST_F(PlannerTest, never_chooses_a_target_that_the_cpu_lacks) {
  const CheckedVariants wide{{"doubling size=32", {DoublingProblem::variants()[2].name(), 1}}};
  cpu = cpu.up_to(kNarrow);
  EXPECT_EQ(chosen(32, wide), "narrow");
  cpu = {};
  EXPECT_EQ(chosen(32, wide), "reference");
}

TEST_F(PlannerTest, follows_a_winner_only_for_its_problem_and_revision_and_where_it_applies) {
  const std::string narrow = DoublingProblem::variants()[1].name();
  const CheckedVariants winners{{"doubling size=32", {narrow, 1}},
                                {"doubling size=48", {narrow, 2}},
                                {"doubling size=7", {narrow, 1}},
                                {"doubling size=80", {"gone", 1}}};
  EXPECT_EQ(chosen(32, winners), "narrow");
  EXPECT_EQ(chosen(7, winners), "reference");
  for (const std::size_t size : {48, 64, 80}) EXPECT_EQ(chosen(size, winners), "wide");
}

// It has one answer for every problem, and keeps what it hears.
struct Listener : TrialRunner {
  std::optional<CheckedVariant> check(const ProblemRef& ref) override {
    checked.push_back(ref.tuning_problem().key);
    return answer;
  }
  void observe(const ProblemRef& /*ref*/, const Use& use) override { total.add(use); }

  std::optional<CheckedVariant> answer;
  std::vector<std::string> checked;
  Use total;
};

TEST_F(PlannerTest, with_a_trial_runner_it_never_goes_by_an_unchecked_estimate) {
  Listener listener;
  const Planner planner(cpu, {}, &listener);
  EXPECT_EQ(planner.choose(DoublingProblem{32}).variant->algorithm, "reference");
  listener.answer = {DoublingProblem::variants()[1].name(), 1};
  EXPECT_EQ(planner.choose(DoublingProblem{64}).variant->algorithm, "narrow");
  EXPECT_EQ(listener.checked, (std::vector<std::string>{"doubling size=32", "doubling size=64"}));
}

TEST_F(PlannerTest, a_kernel_is_chosen_once_until_the_winners_change_and_its_calls_are_metered) {
  register_doubler<Doubler<1, 1, Defect::kWrong>>("copy");
  Listener listener;
  Planner planner(cpu, {}, &listener);
  Plans<DoublingProblem> plans(planner);
  const auto run = [&plans] {
    std::array<float, 1> in = {1};
    std::array<float, 1> out = {};
    plans[{1}].run(in, out);
    return out[0];
  };
  EXPECT_EQ(run() + run(), 4);
  EXPECT_EQ(listener.checked.size(), 1);
  EXPECT_GT(listener.total.time, Seconds());
  EXPECT_EQ(listener.total.comparable, Seconds());

  planner.follow({{"doubling size=1", {"copy", 1, Seconds(1)}}});
  for (int i = 0; i < 100'000; ++i) ASSERT_EQ(run(), 1);
  EXPECT_NEAR(listener.total.predicted.count(), 100'000, 10'001) << "but for the last stride";
}

}  // namespace
}  // namespace ebbwork::planner
