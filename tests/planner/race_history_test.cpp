#include "src/planner/race_history.h"

#include <gtest/gtest.h>

namespace ebbwork::planner {
namespace {

using Names = std::vector<std::string>;

Plan plan_of(const std::map<std::string, double>& seconds) {
  Plan plan;
  plan.winner = "a";
  plan.trials["untimed"] = {};
  for (const auto& [name, time] : seconds) plan.trials[name].time = Seconds(time);
  return plan;
}

double seconds_of(const Plan& plan, const std::string& name) {
  return plan.trials.at(name).time.value_or(Seconds()).count();
}

TEST(RaceHistory, the_field_narrows_as_races_add_up) {
  const Plan plan = plan_of({{"a", 1.1}, {"b", 1}, {"c", 1.4}, {"d", 2.7}, {"e", 2.8}});
  EXPECT_EQ(contenders(plan, 1), (Names{"b", "a", "c", "d"}));
  EXPECT_EQ(contenders(plan, 2), (Names{"b", "a", "c"}));
  EXPECT_EQ(contenders(plan, 10), (Names{"b", "a"}));
}

TEST(RaceHistory, later_races_outweigh_a_freak_first_one_whatever_the_machines_pace) {
  Plan plan = plan_of({{"a", 1}, {"b", 1.44}, {"reference", 30}});
  const std::map<std::string, Seconds> usual = {{"a", Seconds(12)}, {"b", Seconds(10)}};
  pool(plan, 1, usual);
  pool(plan, 2, usual);
  EXPECT_NEAR(seconds_of(plan, "a"), 1.2, 1e-9);
  EXPECT_NEAR(seconds_of(plan, "b"), 1.2, 1e-9);
  EXPECT_EQ(plan.winner, "a");
  pool(plan, 3, usual);
  EXPECT_EQ(plan.winner, "b");
  EXPECT_EQ(seconds_of(plan, "reference"), 30);
}

TEST(RaceHistory, only_a_clear_margin_unseats_the_winner) {
  Plan plan = plan_of({{"a", 1}, {"b", 0.99}});
  pool(plan, 1, {{"a", Seconds(1)}, {"b", Seconds(0.99)}});
  EXPECT_EQ(plan.winner, "a");
}

}  // namespace
}  // namespace ebbwork::planner
