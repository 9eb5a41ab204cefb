#include "rules/rulebook.h"

#include <gtest/gtest.h>

#include "tests/support/made_up.h"

namespace ebbwork::rules {
namespace {

class RulebookTest : public testing::Test {
protected:
  [[nodiscard]] Rulebook open(const fs::path& file = {}) const {
    return {root / "", file, {"multibeam"}};
  }

  RuleResult consult(Rulebook& rulebook, double unix_time = 1000) {
    if (rulebook.refresh()) rulebook.remember();
    return rulebook.evaluate(machine, machine, {1, now(), WallTime(Seconds(unix_time))});
  }

  std::optional<double> threads(Rulebook& rulebook) {
    return consult(rulebook).limits.threads.value;
  }

  test::MadeUpRoot root;
  Machine machine{root / "", std::chrono::hours(1)};
  fs::path active = root / kActiveRules;
};

TEST_F(RulebookTest, follows_a_file_and_what_it_includes_however_they_are_saved) {
  Rulebook rulebook = open();
  EXPECT_EQ(threads(rulebook), std::nullopt);
  test::write_text(active, "numthreads = 1");
  EXPECT_EQ(threads(rulebook), 1);
  test::write_text(active, "numthreads = 2");
  EXPECT_EQ(threads(rulebook), 2);
  write_atomically(active, bytes_of("include more.rules"));
  EXPECT_TRUE(consult(rulebook).error);
  test::write_text(root / "more.rules", "numthreads = 3");
  EXPECT_EQ(threads(rulebook), 3);
  EXPECT_FALSE(rulebook.refresh());
  fs::remove(active);
  EXPECT_EQ(threads(rulebook), std::nullopt);
  EXPECT_FALSE(consult(rulebook).error);
}

TEST_F(RulebookTest, the_last_good_rules_outlast_a_mistake_and_a_restart) {
  Rulebook first = open();
  test::write_text(active, "include more.rules");
  test::write_text(root / "more.rules", "numthreads = 3");
  EXPECT_EQ(threads(first), 3);
  test::write_text(root / "more.rules", "numthreads = ");
  Rulebook second = open();
  for (Rulebook* rulebook : {&first, &second}) {
    EXPECT_EQ(threads(*rulebook), 3);
    EXPECT_NE(consult(*rulebook).error.value_or("").find("more.rules:1:12: "), std::string::npos);
  }
  test::write_text(root / "last-good-rules", "ebbwork last good rules 1\ndamaged");
  Rulebook third = open();
  EXPECT_EQ(threads(third), std::nullopt);
  EXPECT_TRUE(consult(third).error);
}

TEST_F(RulebookTest, a_named_file_that_goes_missing_or_grows_huge_is_a_mistake) {
  test::write_text(root / "mine.rules", "numthreads = 3");
  Rulebook rulebook = open(root / "mine.rules");
  fs::resize_file(root / "mine.rules", std::uintmax_t{1} << 32);
  EXPECT_TRUE(consult(rulebook).error.value_or("").ends_with("at most 256 KiB"));
  fs::remove(root / "mine.rules");
  EXPECT_TRUE(consult(rulebook).error.value_or("").ends_with("No such file or directory"));
  EXPECT_EQ(threads(rulebook), 3);
}

TEST_F(RulebookTest, a_pause_by_hand_ends_on_time_or_on_request) {
  Rulebook rulebook = open();
  const auto paused = [&](double unix_time) {
    return consult(rulebook, unix_time).limits.apps[0].paused.value;
  };
  save_pause(root / "", WallTime(Seconds(2000)));
  EXPECT_EQ(text_of(read_file(root / "pause")), "ebbwork pause 1\nuntil 2000.000\n");
  EXPECT_TRUE(paused(1999));
  EXPECT_FALSE(paused(2000));
  save_pause(root / "", kUntilResumed);
  EXPECT_TRUE(paused(1e10));
  save_pause(root / "", std::nullopt);
  EXPECT_FALSE(paused(0));
}

}  // namespace
}  // namespace ebbwork::rules
