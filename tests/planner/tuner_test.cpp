#include "src/planner/tuner.h"

#include <gtest/gtest.h>

#include "src/planner/tuning_process.h"
#include "tests/support/doubling.h"
#include "tests/support/resource_limit.h"

namespace ebbwork::planner {
namespace {

// The sound variants differ twentyfold in speed, which no noise can hide.
class TunerTest : public testing::Test {
protected:
  TunerTest() { use_doublers("boastful modest"); }

  static TuningProblem problem(std::size_t size = 256) {
    return TuningProblem::of(DoublingProblem{size});
  }

  [[nodiscard]] Tuner tuner(Effort effort = Effort::kMeasure) const {
    return Tuner::for_cpu(cpu, effort, {{1, 1}, {2, 2}});
  }

  [[nodiscard]] Wisdom plan(Effort effort = Effort::kMeasure, const Wisdom& earlier = {},
                            std::size_t size = 256, int races = 0) const {
    return TuningProcess({tuner(effort), problem(size).ref, races}, earlier, kThisExecutable,
                         {Seconds(0.5), Seconds(2), true})
        .finish();
  }

  [[nodiscard]] Wisdom rematch(const Wisdom& earlier) const {
    return plan(Effort::kMeasure, earlier, 256, 1);
  }

  [[nodiscard]] std::string chosen(const Wisdom& wisdom, std::size_t size = 256) const {
    return Planner(cpu, wisdom.checked_winners(cpu.identity(), 1))
        .choose(DoublingProblem{size})
        .variant->algorithm;
  }

  [[nodiscard]] std::string reason_for(const Wisdom& wisdom, const std::string& name) const {
    return wisdom.rejections().at({this_host(), cpu.identity(), problem().key, name, 1}).reason;
  }

  device::Cpu cpu{{}, "a CPU"};
};

TEST_F(TunerTest, measurement_overrules_the_estimate_for_one_worker_and_for_all) {
  EXPECT_EQ(chosen(plan(Effort::kEstimate)), "boastful");
  const Wisdom wisdom = plan();
  EXPECT_EQ(chosen(wisdom), "modest");
  ASSERT_EQ(wisdom.plans().size(), 2);
  EXPECT_EQ(wisdom.plans().rbegin()->first.workers, 2);
  EXPECT_EQ(wisdom.plans().rbegin()->second.winner, "modest");
}

TEST_F(TunerTest, a_rematch_corrects_a_freak_race_and_replaces_a_winner_that_crashes) {
  const Wisdom measured = plan();
  EXPECT_TRUE(rematch(measured).empty()) << "nothing comes close";
  Wisdom wisdom;
  for (auto [key, made] : measured.plans()) {
    made.winner = "boastful";
    made.trials.at("boastful").time = made.trials.at("modest").time;
    wisdom.add(key, made);
  }
  EXPECT_EQ(chosen(rematch(wisdom)), "modest");

  use_doublers("boastful=late modest");
  wisdom.merge(rematch(wisdom));
  EXPECT_EQ(reason_for(wisdom, "boastful"), "it crashes: Aborted");
  EXPECT_EQ(wisdom.plans().size(), 2);
  for (const auto& [key, made] : wisdom.plans()) EXPECT_EQ(made.winner, "modest");
}

TEST_F(TunerTest, a_faulty_variant_is_reported_and_never_chosen_however_fast) {
  use_doublers("sound=slow wrong tail later overrun scribble nan illegal hang spin late");
  const Wisdom wisdom = plan();
  EXPECT_EQ(chosen(wisdom), "sound");
  EXPECT_EQ(chosen(plan(Effort::kEstimate, wisdom, 512), 512), "sound")
      << "nor for another problem, though the late crash would pass its check";
  for (const auto& [name, reason] :
       std::map<std::string, std::string>{{"wrong", "wrong for noise: value 1 of 256"},
                                          {"tail", "value 256 of 256"},
                                          {"later", "value 256 of 256"},
                                          {"overrun", "past the end"},
                                          {"scribble", "changes its input"},
                                          {"nan", "is nan"},
                                          {"illegal", "crashes: Illegal instruction"},
                                          {"hang", "hangs: asleep"},
                                          {"spin", "hangs: no answer"},
                                          {"late", "crashes: Aborted"}}) {
    EXPECT_NE(reason_for(wisdom, name).find(reason), std::string::npos)
        << name << ": " << reason_for(wisdom, name);
  }
}

TEST_F(TunerTest, a_trial_that_is_killed_from_outside_rejects_no_variant) {
  use_doublers("killed");
  EXPECT_THROW((void)plan(), TransientError);
}

TEST_F(TunerTest, a_lack_of_resources_rejects_no_variant) {
  for (std::size_t i = 0; i < shortages().size(); ++i) {
    use_doublers(fmt::format("starved{}", i));
    EXPECT_THROW((void)plan(Effort::kEstimate), TransientError);
  }
}

TEST_F(TunerTest, a_crash_while_memory_is_short_rejects_no_variant) {
  EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED();
  use_doublers("aborts");
  const test::ResourceLimit limit = test::ResourceLimit::spare_memory(16 << 20);
  EXPECT_THROW((void)plan(Effort::kEstimate), TransientError);
}

TEST_F(TunerTest, an_estimate_is_checked_too) {
  use_doublers("boastful modest wrong");
  EXPECT_EQ(chosen(plan(Effort::kEstimate)), "boastful");
}

TEST_F(TunerTest, a_quick_plan_passes_over_variants_whose_estimates_are_hopeless) {
  use_doublers("boastful modest meek");
  const auto is_timed = [this](Effort effort) {
    const Wisdom wisdom = plan(effort);
    return wisdom.plans().begin()->second.trials.at("meek").time.has_value();
  };
  EXPECT_FALSE(is_timed(Effort::kQuick));
  EXPECT_TRUE(is_timed(Effort::kMeasure));
}

TEST_F(TunerTest, a_plan_stands_until_a_variant_changes_or_more_effort_is_asked_for) {
  const Wisdom wisdom = plan(Effort::kQuick);
  EXPECT_TRUE(tuner(Effort::kQuick).is_settled(problem(), wisdom));
  EXPECT_FALSE(tuner().is_settled(problem(), wisdom));

  use_doublers("boastful modest thirds");
  EXPECT_TRUE(tuner(Effort::kQuick).is_settled(problem(), wisdom));
  ++DoublingProblem::registered[1].revision;
  EXPECT_FALSE(tuner(Effort::kQuick).is_settled(problem(), wisdom));
  EXPECT_EQ(chosen(wisdom), "modest") << "the winner has not changed";
  ++DoublingProblem::registered[2].revision;
  EXPECT_EQ(chosen(wisdom), "boastful");
}

TEST_F(TunerTest, a_rejection_outlasts_its_plan_and_unseats_other_winners_until_it_is_lifted) {
  const TuningProblem other = TuningProblem::of(DoublingProblem{512});
  Wisdom wisdom = plan(Effort::kMeasure, {}, 512);
  use_doublers("boastful modest=nan");
  wisdom.merge(plan(Effort::kMeasure, wisdom));
  use_doublers("boastful modest");
  EXPECT_FALSE(tuner(Effort::kEstimate).is_settled(other, wisdom));
  EXPECT_EQ(chosen(wisdom, 512), "boastful");

  wisdom.merge(plan(Effort::kMeasure, wisdom));
  EXPECT_TRUE(wisdom.is_rejected(cpu.identity(), "doubling size=2", "modest", 1));
  wisdom.add(wisdom.rejections().begin()->first, {});
  EXPECT_FALSE(tuner().is_settled(problem(), wisdom));
  EXPECT_EQ(chosen(plan(Effort::kMeasure, wisdom)), "modest");
}

TEST_F(TunerTest, wisdom_from_another_cpu_is_not_used) {
  const Wisdom wisdom = plan();
  for (const device::Cpu& other : {device::Cpu{{}, "another CPU"}, device::Cpu{{kWide}, "a CPU"},
                                   device::Cpu{{}, "a CPU", "IntelAtom"}}) {
    cpu = other;
    EXPECT_EQ(chosen(wisdom), "boastful");
    EXPECT_FALSE(tuner(Effort::kEstimate).is_settled(problem(), wisdom));
  }
}

TEST_F(TunerTest, a_winner_from_another_host_has_to_pass_its_check_here) {
  const Wisdom measured = plan();
  Wisdom foreign;
  for (auto [key, made] : measured.plans()) {
    made.checked_on = "another host";
    foreign.add(key, made);
  }
  const auto checked = [&] {
    Wisdom all = foreign;
    all.merge(plan(Effort::kEstimate, foreign));
    return all;
  };
  EXPECT_TRUE(foreign.checked_winners(cpu.identity(), 1).empty());
  EXPECT_EQ(chosen(checked()), "modest");
  EXPECT_TRUE(tuner().is_settled(problem(), checked()));
  EXPECT_TRUE(tuner(Effort::kEstimate).is_settled(problem(), checked()));

  use_doublers("boastful modest=illegal");
  EXPECT_EQ(checked().checked_winners(cpu.identity(), 2).at(problem().key).name, "boastful");
  EXPECT_EQ(reason_for(checked(), "modest"), "it crashes: Illegal instruction");
}

TEST_F(TunerTest, a_check_yields_to_a_measurement_that_ended_before_it) {
  Wisdom wisdom = plan();
  wisdom.merge(plan(Effort::kEstimate));
  EXPECT_EQ(chosen(wisdom), "modest");
}

TEST_F(TunerTest, in_this_process_the_first_faulty_variant_ends_the_trials_and_is_learnt) {
  use_doublers("boastful modest wrong");
  WisdomCache cache(fs::path{});
  std::vector<std::string> announced;
  const auto listener = [&announced](const OnTrial& trial) { announced.push_back(trial.variant); };
  EXPECT_THROW(tuner().settle(problem(), cache, false, listener), VariantRejected);
  EXPECT_EQ(announced, std::vector<std::string>{"wrong"});
  EXPECT_EQ(tuner().settle(problem(), cache).winner, "modest");

  announced.clear();
  tuner().settle(problem(), cache, false, listener);
  EXPECT_TRUE(announced.empty()) << "the plan is made only once";
}

}  // namespace
}  // namespace ebbwork::planner
