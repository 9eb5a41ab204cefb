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

TEST_F(RulebookTest, a_latch_outlasts_a_restart_and_a_change_to_other_lines) {
  const std::string rule = "if latch(granted > 5, granted < 1) then numthreads = 1 endif\n";
  test::write_text(active, rule);
  Rulebook first = open();
  first.evaluate(machine, machine, {6});
  first.remember_latches();
  test::write_text(active, "priority = low\n" + rule);
  Rulebook second = open();
  EXPECT_EQ(threads(second), 1);
  first.evaluate(machine, machine, {0});
  first.remember_latches();
  EXPECT_EQ(threads(second), std::nullopt);
}

TEST_F(RulebookTest, a_project_follows_the_machines_rules_unless_it_has_its_own) {
  root.put("projects", {});
  root.put("ebbwork/a.org", {});
  root.put("ebbwork", {{"active.rules", "include more.rules"}, {"more.rules", "numthreads = 3"}});
  const fs::path own = root / "ebbwork/a.org/active.rules";
  Rulebook rulebook(own.parent_path(), {}, {"multibeam"});
  EXPECT_EQ(threads(rulebook), 3);
  test::write_text(own, "numthreads = 5");
  EXPECT_EQ(threads(rulebook), 5);
  save_pause(root / "ebbwork", kUntilResumed);
  EXPECT_TRUE(consult(rulebook).limits.apps[0].paused.value);
  link_to_machine(own);
  EXPECT_EQ(threads(rulebook), 3);
}

TEST_F(RulebookTest, an_app_goes_by_boincs_name_and_a_project_by_its_name_host_or_address) {
  const std::vector<App> running = {{.name = "multibeam", .boinc_name = "setiathome_v8"},
                                    {"O3AS", "e.org_boinc", "Einstein@Home"},
                                    {"O3AS", "p.org", "Primes"},
                                    {}};
  const auto paused = [&](const std::string& app) {
    test::write_text(active, "pause(" + app + ")");
    std::string flags;
    const RuleResult result = open().evaluate(machine, machine, {}, running);
    for (const AppLimits& one : result.limits.apps) flags += one.paused.value ? 'x' : '-';
    return flags;
  };
  EXPECT_EQ(paused("all"), "xxxx");
  EXPECT_EQ(paused("setiathome*"), "x---");
  EXPECT_EQ(paused("o3as"), "-xx-");
  for (const std::string project : {"einstein@home", "Ein*", "e.org", "\"https://e.org/boinc/\""}) {
    EXPECT_EQ(paused("project(" + project + ")"), "-x--") << project;
  }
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
