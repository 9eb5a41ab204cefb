#include "src/planner/tuner.h"

#include <gtest/gtest.h>

#include "tests/support/doubling.h"
#include "tests/support/resource_limit.h"

namespace ebbwork::planner {
namespace {

// The sound variants differ twentyfold in speed, which no noise can hide.
class MeasurerTest : public testing::Test {
protected:
  MeasurerTest() {
    reset_doublers();
    register_doubler<Doubler<20, 4>>("boastful");
    register_doubler<Doubler<1, 2>>("modest");
  }

  static TuningProblem tuning_problem() { return TuningProblem::of(DoublingProblem{256}); }
  [[nodiscard]] Measurer measurer(Effort effort = Effort::kMeasure) const {
    return {cpu, {{1, 1}, {2, 2}}, effort, Seconds(2)};
  }

  [[nodiscard]] std::string chosen(const Wisdom& wisdom, std::size_t size = 256) const {
    return Planner(cpu, wisdom.advise(cpu.identity(), 1))
        .choose(DoublingProblem{size})
        .variant->algorithm;
  }

  [[nodiscard]] std::string reason_for(const Wisdom& wisdom, const std::string& name) const {
    return wisdom.rejections()
        .at({this_host(), cpu.identity(), tuning_problem().key, name, 1})
        .reason;
  }

  device::Cpu cpu{{}, "a CPU"};
};

TEST_F(MeasurerTest, measurement_overrules_the_estimate_for_one_worker_and_for_all) {
  EXPECT_EQ(chosen(measurer(Effort::kEstimate).plan(tuning_problem(), {})), "boastful");
  const Wisdom wisdom = measurer().plan(tuning_problem(), {});
  EXPECT_EQ(chosen(wisdom), "modest");
  ASSERT_EQ(wisdom.plans().size(), 2);
  EXPECT_EQ(wisdom.plans().rbegin()->first.workers, 2);
  EXPECT_EQ(wisdom.plans().rbegin()->second.winner, "modest");
}

TEST_F(MeasurerTest, a_rematch_corrects_a_freak_race_and_replaces_a_winner_that_crashes) {
  const Wisdom measured = measurer().plan(tuning_problem(), {});
  EXPECT_TRUE(measurer().rematch(tuning_problem(), measured, 1).empty()) << "nothing comes close";
  Wisdom wisdom;
  for (auto [key, plan] : measured.plans()) {
    plan.winner = "boastful";
    plan.trials.at("boastful").time = plan.trials.at("modest").time;
    wisdom.add(key, plan);
  }
  EXPECT_EQ(chosen(measurer().rematch(tuning_problem(), wisdom, 1)), "modest");

  DoublingProblem::registered.erase(DoublingProblem::registered.begin() + 1);
  register_doubler<Doubler<1, 4, Vice::kCrashWhenTimed>>("boastful");
  wisdom.merge(measurer().rematch(tuning_problem(), wisdom, 1));
  EXPECT_EQ(reason_for(wisdom, "boastful"), "it crashes: Aborted");
  EXPECT_EQ(wisdom.plans().size(), 2);
  for (const auto& [key, plan] : wisdom.plans()) EXPECT_EQ(plan.winner, "modest");
}

TEST_F(MeasurerTest, a_faulty_variant_is_reported_and_never_chosen_however_fast) {
  reset_doublers();
  register_doubler<Doubler<20, 2>>("sound");
  register_doubler<Doubler<1, 8, Vice::kWrong>>("wrong");
  register_doubler<Doubler<1, 8, Vice::kWrongTail>>("tail");
  register_doubler<Doubler<1, 8, Vice::kWrongLater>>("later");
  register_doubler<Doubler<1, 8, Vice::kOverrun>>("overrun");
  register_doubler<Doubler<1, 8, Vice::kScribble>>("scribble");
  register_doubler<Doubler<1, 8, Vice::kNan>>("nan");
  register_doubler<Doubler<1, 8, Vice::kIllegal>>("illegal");
  register_doubler<Doubler<1, 8, Vice::kHang>>("hang");
  register_doubler<Doubler<1, 8, Vice::kSpin>>("spin");
  register_doubler<Doubler<1, 8, Vice::kCrashWhenTimed>>("late crash");
  const Wisdom wisdom = measurer().plan(tuning_problem(), {});
  EXPECT_EQ(chosen(wisdom), "sound");
  const TuningProblem other = TuningProblem::of(DoublingProblem{512});
  EXPECT_EQ(chosen(measurer(Effort::kEstimate).plan(other, wisdom), 512), "sound")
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
                                          {"late crash", "crashes: Aborted"}}) {
    EXPECT_NE(reason_for(wisdom, name).find(reason), std::string::npos)
        << name << ": " << reason_for(wisdom, name);
  }
}

TEST_F(MeasurerTest, a_trial_that_is_killed_from_outside_is_not_blamed) {
  register_doubler<Doubler<1, 8, Vice::kTerminated>>("unlucky");
  EXPECT_THROW((void)measurer().plan(tuning_problem(), {}), Error);
}

TEST_F(MeasurerTest, a_lack_of_resources_is_not_blamed_on_a_variant) {
  for (const auto fail : shortages()) {
    register_only_starved_doubler(fail);
    EXPECT_THROW((void)measurer(Effort::kEstimate).plan(tuning_problem(), {}), TransientError);
  }
}

TEST_F(MeasurerTest, a_crash_while_memory_is_short_is_not_blamed_on_a_variant) {
  EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED();
  register_only_starved_doubler([] { std::abort(); });
  const test::ResourceLimit limit = test::ResourceLimit::spare_memory(16 << 20);
  EXPECT_THROW((void)measurer(Effort::kEstimate).plan(tuning_problem(), {}), TransientError);
}

TEST_F(MeasurerTest, an_estimate_is_checked_too) {
  register_doubler<Doubler<1, 8, Vice::kWrong>>("wrong");
  EXPECT_EQ(chosen(measurer(Effort::kEstimate).plan(tuning_problem(), {})), "boastful");
}

TEST_F(MeasurerTest, a_quick_plan_passes_over_variants_whose_estimates_are_hopeless) {
  register_doubler<Doubler<1, 1>>("meek");
  const auto is_timed = [this](Effort effort) {
    const Wisdom wisdom = measurer(effort).plan(tuning_problem(), {});
    return wisdom.plans().begin()->second.trials.at("meek").time.has_value();
  };
  EXPECT_FALSE(is_timed(Effort::kQuick));
  EXPECT_TRUE(is_timed(Effort::kMeasure));
}

TEST_F(MeasurerTest, a_plan_stands_until_a_variant_changes_or_more_effort_is_asked_for) {
  const Wisdom wisdom = measurer(Effort::kQuick).plan(tuning_problem(), {});
  EXPECT_TRUE(measurer(Effort::kQuick).is_settled(tuning_problem(), wisdom));
  EXPECT_FALSE(measurer().is_settled(tuning_problem(), wisdom));

  register_doubler<Doubler<1, 3>>("for other sizes");
  EXPECT_TRUE(measurer(Effort::kQuick).is_settled(tuning_problem(), wisdom));
  ++DoublingProblem::registered[1].revision;
  EXPECT_FALSE(measurer(Effort::kQuick).is_settled(tuning_problem(), wisdom));
  EXPECT_EQ(chosen(wisdom), "modest") << "the winner has not changed";
  ++DoublingProblem::registered[2].revision;
  EXPECT_EQ(chosen(wisdom), "boastful");
}

TEST_F(MeasurerTest, a_rejection_outlasts_its_plan_and_unseats_other_winners_until_pardoned) {
  const TuningProblem other = TuningProblem::of(DoublingProblem{512});
  Wisdom wisdom = measurer().plan(other, {});
  const Variant<DoublingProblem> sound = DoublingProblem::registered.back();
  DoublingProblem::registered.pop_back();
  register_doubler<Doubler<1, 2, Vice::kNan>>("modest");
  wisdom.merge(measurer().plan(tuning_problem(), wisdom));
  EXPECT_FALSE(measurer(Effort::kEstimate).is_settled(other, wisdom));
  EXPECT_EQ(chosen(wisdom, 512), "boastful");

  DoublingProblem::registered.back() = sound;
  wisdom.merge(measurer().plan(tuning_problem(), wisdom));
  EXPECT_TRUE(wisdom.quarantine(cpu.identity()).holds("doubling size=2", "modest", 1));
  wisdom.add(wisdom.rejections().begin()->first, {});
  EXPECT_FALSE(measurer().is_settled(tuning_problem(), wisdom));
  EXPECT_EQ(chosen(measurer().plan(tuning_problem(), wisdom)), "modest");
}

TEST_F(MeasurerTest, wisdom_from_another_cpu_is_not_used) {
  const Wisdom wisdom = measurer().plan(tuning_problem(), {});
  for (const device::Cpu& other : {device::Cpu{{}, "another CPU"}, device::Cpu{{kWide}, "a CPU"},
                                   device::Cpu{{}, "a CPU", "IntelAtom"}}) {
    cpu = other;
    EXPECT_EQ(chosen(wisdom), "boastful");
    EXPECT_FALSE(measurer(Effort::kEstimate).is_settled(tuning_problem(), wisdom));
  }
}

TEST_F(MeasurerTest, a_winner_from_another_host_has_to_pass_its_check_here) {
  const Wisdom measured = measurer().plan(tuning_problem(), {});
  Wisdom foreign;
  for (auto [key, plan] : measured.plans()) {
    plan.checked_on = "another host";
    foreign.add(key, plan);
  }
  const auto checked = [&] {
    Wisdom all = foreign;
    all.merge(measurer(Effort::kEstimate).plan(tuning_problem(), foreign));
    return all;
  };
  EXPECT_TRUE(foreign.advise(cpu.identity(), 1).empty());
  EXPECT_EQ(chosen(checked()), "modest");
  EXPECT_TRUE(measurer().is_settled(tuning_problem(), checked()));
  EXPECT_TRUE(measurer(Effort::kEstimate).is_settled(tuning_problem(), checked()));

  DoublingProblem::registered.pop_back();
  register_doubler<Doubler<1, 2, Vice::kIllegal>>("modest");
  EXPECT_EQ(checked().advise(cpu.identity(), 2).at(tuning_problem().key).name, "boastful");
  EXPECT_EQ(reason_for(checked(), "modest"), "it crashes: Illegal instruction");
}

TEST_F(MeasurerTest, a_check_yields_to_a_measurement_that_ended_before_it) {
  Wisdom wisdom = measurer().plan(tuning_problem(), {});
  wisdom.merge(measurer(Effort::kEstimate).plan(tuning_problem(), {}));
  EXPECT_EQ(chosen(wisdom), "modest");
}

}  // namespace
}  // namespace ebbwork::planner
