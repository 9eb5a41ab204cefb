// Files that earlier versions wrote. tests/system/test_stored_formats.py has the checkpoints.

#include <gtest/gtest.h>

#include "rules/stored.h"
#include "src/planner/wisdom_file.h"
#include "stub/time_limit_guard.h"
#include "tests/support/made_up.h"

namespace ebbwork::test {
namespace {

fs::path stored(std::string_view name) {
  return in_tests("fixtures/formats-1") / name;
}

TEST(StoredFormats, wisdom_is_read_whole) {
  EXPECT_EQ(planner::read_wisdom(stored("state/wisdom.json")).plans().size(), 52);
}

TEST(StoredFormats, rules_and_their_last_good_copy_mean_what_they_did) {
  const Bytes text = read_file(stored("state/active.rules"));
  EXPECT_EQ(Trial(text_of(text)).throttle(), 40);
  const rules::Bundle last_good = rules::load_last_good(stored("state")).value_or(rules::Bundle());
  EXPECT_EQ(last_good.player()("active.rules"), text);
}

// A file that makes no sense is a pause without an end, so only one with an end shows anything.
TEST(StoredFormats, a_pause_ends_when_it_was_to) {
  EXPECT_EQ(rules::load_pause(stored("state"), {}), WallTime(Seconds(1798436755.990)));
}

TEST(StoredFormats, a_guard_has_its_cpu_time) {
  const stub::TimeLimitGuard guard(stored("multibeam/ebbwork.reprieve"),
                                   {.time_limit = [] { return Seconds(100); }});
  EXPECT_NEAR(guard.saved_cpu_s(), 0.914023, 1e-6);
}

}  // namespace
}  // namespace ebbwork::test
