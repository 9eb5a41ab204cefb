#include "src/arrays/solo_planner.h"

#include <gtest/gtest.h>

#include "src/platform/event.h"
#include "tests/support/doubling.h"
#include "tests/support/resource_limit.h"

namespace ebbwork::arrays {
namespace {

std::string choice_of(SoloPlanner& solo) {
  return solo.planner().choose(planner::DoublingProblem{256}).variant->algorithm;
}

TEST(SoloPlanner, falls_back_on_the_reference_and_rejects_nothing_while_resources_lack) {
  SoloPlanner solo(fs::path{});
  for (const auto fail : planner::shortages()) {
    planner::register_only_starved_doubler(fail);
    EXPECT_EQ(choice_of(solo), "reference");
    EXPECT_TRUE(solo.wisdom().known()->empty());
  }
  planner::register_only_starved_doubler([] {});
  EXPECT_EQ(choice_of(solo), "starved");
}

TEST(SoloPlanner, rejects_a_variant_only_while_resources_are_to_spare) {
  SoloPlanner solo(fs::path{});
  planner::register_only_starved_doubler([] { throw Error("a library has failed"); });
  // UndefinedBehaviorSanitizer needs a pipe when it first checks a type, so it meets this one now.
  Event::create();
  {
    const test::ResourceLimit limit = test::ResourceLimit::spare_descriptors(2);
    EXPECT_EQ(choice_of(solo), "reference");
  }
  EXPECT_TRUE(solo.wisdom().known()->empty());
  EXPECT_EQ(choice_of(solo), "reference");
  EXPECT_EQ(solo.wisdom().known()->rejections().size(), 1);
}

}  // namespace
}  // namespace ebbwork::arrays
