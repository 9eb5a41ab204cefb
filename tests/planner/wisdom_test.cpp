#include <gtest/gtest.h>

#include <regex>
#include <thread>

#include "src/base/log.h"
#include "src/planner/wisdom_file.h"
#include "tests/support/made_up.h"
#include "tests/support/resource_limit.h"

namespace ebbwork::planner {
namespace {

// Every later version has to read this.
constexpr std::string_view kVersion1 = R"({"format": "ebbwork wisdom", "version": 1, "plans": [
{"device":"a CPU;","problem":"f n=1","workers":1,"effort":"quick","made_us":5,"winner":"a","checked_on":"HOST","variants":{"a":{"revision":2,"seconds":0.5},"c":{"revision":1}}},
{"device":"a CPU;","problem":"f n=1","workers":16,"effort":"patient","made_us":6,"winner":"c","checked_on":"HOST","variants":{"c":{"revision":1}}}
], "rejections": [
{"device":"a CPU;","problem":"f n=3","variant":"b","revision":1,"made_us":4,"checked_on":"HOST","reason":"it hangs"}
]}
)";

std::string everywhere(const std::string& text, const char* old, const std::string& replacement) {
  return std::regex_replace(text, std::regex(old), replacement);
}

Wisdom one_plan(const std::string& problem, const std::string& winner = "a",
                std::int64_t made = 9) {
  Wisdom wisdom;
  wisdom.add(PlanKey{"a CPU;", problem, 1}, {winner, Effort::kMeasure, made, {}, {{winner, {1}}}});
  return wisdom;
}

class WisdomTest : public testing::Test {
public:
  ~WisdomTest() override { log::set_sink({}); }

protected:
  WisdomTest() {
    log::set_sink([this](log::Level /*level*/, const std::string& line) { warnings += line; });
  }

  Wisdom load(std::string_view text) {
    test::write_text(file, text);
    return load_wisdom(folder / "");
  }

  test::Scratch folder;
  fs::path file = folder / kWisdomFile;
  std::string warnings;
};

TEST_F(WisdomTest, is_read_and_written_without_loss) {
  EXPECT_EQ(format_wisdom(load(kVersion1)), kVersion1);
  EXPECT_EQ(format_wisdom(load("\xef\xbb\xbf" + everywhere(std::string(kVersion1), "\n", "\r\n"))),
            kVersion1);
  EXPECT_EQ(warnings, "");
}

TEST_F(WisdomTest, gives_winners_by_the_nearest_number_of_workers) {
  const Wisdom wisdom = load(everywhere(std::string(kVersion1), "HOST", this_host()));
  EXPECT_EQ(wisdom.checked_winners("a CPU;", 1),
            (CheckedVariants{{"f n=1", {"a", 2, Seconds(0.5)}}}));
  EXPECT_EQ(wisdom.checked_winners("a CPU;", 2), (CheckedVariants{{"f n=1", {"c", 1}}}));
  EXPECT_TRUE(wisdom.is_rejected("a CPU;", "f n=2", "b", 1));
  EXPECT_FALSE(wisdom.is_rejected("a CPU;", "f n=1", "b", 2));
  EXPECT_FALSE(load(kVersion1).is_rejected("a CPU;", "f n=3", "b", 1)) << "on another host";
}

TEST_F(WisdomTest, what_was_learnt_with_another_driver_is_kept_and_not_used) {
  const std::string text = everywhere(std::string(kVersion1), "HOST", this_host());
  const Wisdom wisdom = load(everywhere(text, "a CPU;", "a GPU; driver 1"));
  EXPECT_FALSE(wisdom.checked_winners("a GPU; driver 1", 1).empty());
  EXPECT_TRUE(wisdom.checked_winners("a GPU; driver 2", 1).empty());
  EXPECT_FALSE(wisdom.is_rejected("a GPU; driver 2", "f n=1", "b", 1));
  store_wisdom(folder / "", one_plan("f n=1"));
  EXPECT_EQ(read_wisdom(file).checked_winners("a GPU; driver 1", 1),
            wisdom.checked_winners("a GPU; driver 1", 1));
}

TEST_F(WisdomTest, a_damaged_file_is_set_aside_with_a_warning) {
  const std::string sound(kVersion1);
  std::vector<std::string> texts = {"[]",
                                    "{}",
                                    std::string(99999, '['),
                                    test::replaced(sound, R"("winner":"a")", R"("winner":"b")"),
                                    test::replaced(sound, R"("winner":"a")", R"("winner":7)"),
                                    test::replaced(sound, "16", "1e99"),
                                    test::replaced(sound, "16", "0"),
                                    test::replaced(sound, "0.5", "-1")};
  for (std::size_t cut = 0; cut + 2 < sound.size(); cut += 23)
    texts.push_back(sound.substr(0, cut));
  for (const std::string& text : texts) {
    warnings.clear();
    EXPECT_TRUE(load(text).plans().empty()) << text;
    EXPECT_TRUE(warnings.starts_with(file.native()) &&
                warnings.ends_with("set aside as wisdom.json.damaged"))
        << warnings;
    EXPECT_FALSE(fs::exists(file));
    EXPECT_EQ(text_of(read_file(folder / "wisdom.json.damaged")), text);
  }
}

TEST_F(WisdomTest, a_sound_file_is_not_set_aside_for_a_lack_of_memory) {
  EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED();
  // There is room to read this file, but its parsed form takes over 64 MB.
  std::string numbers = R"("notes": [)";
  for (int i = 0; i < 1'000'000; ++i) numbers += "[],";
  const std::string text =
      test::replaced(std::string(kVersion1), R"("plans")", numbers + R"(0], "plans")");
  write_atomically(file, bytes_of(text));
  {
    const test::ResourceLimit limit = test::ResourceLimit::spare_memory(10 << 20);
    EXPECT_THROW(store_wisdom(folder / "", {}), TransientError);
    EXPECT_TRUE(load_wisdom(folder / "").empty());
  }
  EXPECT_NE(warnings.find("not enough memory"), std::string::npos) << warnings;
  EXPECT_TRUE(text_of(read_file(file)) == text);
}

TEST_F(WisdomTest, a_newer_format_is_neither_used_nor_touched) {
  const std::string newer =
      test::replaced(std::string(kVersion1), R"("version": 1)", R"("version": 2)");
  EXPECT_TRUE(load(newer).plans().empty());
  EXPECT_NE(warnings.find("it is of version 2"), std::string::npos);
  EXPECT_THROW(store_wisdom(folder / "", one_plan("g")), Error);
  EXPECT_EQ(text_of(read_file(file)), newer);
}

TEST_F(WisdomTest, writers_at_the_same_time_lose_nothing_and_the_later_plan_stays) {
  load(kVersion1);
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([this, writer] {
        for (int i = 0; i < 5; ++i)
          store_wisdom(folder / "", one_plan(fmt::format("g {} {}", writer, i)));
      });
    }
  }
  store_wisdom(folder / "", one_plan("f n=1", "later", 8));
  store_wisdom(folder / "", one_plan("f n=1", "earlier", 7));
  const Wisdom wisdom = read_wisdom(file);
  EXPECT_EQ(wisdom.plans().size(), 22);
  EXPECT_EQ(wisdom.plans().begin()->second.winner, "later");
}

}  // namespace
}  // namespace ebbwork::planner
