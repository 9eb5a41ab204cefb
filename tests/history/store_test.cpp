#include "history/store.h"

#include <gtest/gtest.h>

#include "history/recorder.h"
#include "tests/support/scratch.h"

namespace ebbwork::history {
namespace {

class History : public testing::Test {
protected:
  void SetUp() override { make_folder(state_dir); }

  // Records one task at those times, counted from `start`.
  void record(std::initializer_list<double> times_s, const TaskSample& task) {
    Recorder recorder(state_dir);
    for (const double time_s : times_s) recorder.observe({start + Seconds(time_s), {task}});
    recorder.observe({start + Seconds(*std::rbegin(times_s)),
                      {{task.activity, 1, {}, true, false, task.away_for}}});
    recorder.wait(now() + Seconds(60));
  }

  double recorded_s(double now_s = 1e5) {
    Seconds time{};
    for (const auto& [activity, periods] :
         Store(state_dir).read(0, kFirst + 96, 1, start + Seconds(now_s)).use) {
      for (const auto& [period, use] : periods) time += use.time;
    }
    return time.count();
  }

  // Writes so many days, in each period of which there are those activities and five sensors.
  std::uint64_t fill(int days, int activities) {
    Store store(state_dir);
    std::uint64_t most_bytes = 0;
    for (Period period = kFirst; period < kFirst + 96 * days; ++period) {
      const Seconds time(static_cast<double>(period % 800) + 99.123);
      Records records;
      for (int i = 0; i < activities; ++i) {
        const Activity activity{
            {"a.org", std::to_string(i / 2)}, static_cast<State>(i % 2), "a rule"};
        records.use[activity][period] = {time, time / 3, 7 * time, 2};
      }
      for (const char* name : {"a", "b", "c", "d", "e"})
        records.sensors[name][period] = {time, 0.1, 61.7};
      store.add(records);
      std::uint64_t bytes = 0;
      for (const fs::path& file : entries_of(state_dir)) bytes += fs::file_size(file);
      most_bytes = std::max(most_bytes, bytes);
    }
    return most_bytes;
  }

  static constexpr Period kFirst = 2'000'000;
  test::Scratch scratch;
  fs::path state_dir = scratch / "state";
  WallTime start = start_of(kFirst);
  TaskSample working{{{"", "app"}}};
};

TEST_F(History, sleep_and_a_clock_that_is_set_back_add_next_to_nothing) {
  record({0, 1, 2, 5000, 5001, 100, 101}, working);
  EXPECT_EQ(recorded_s(), 2 + 10 + 1 + 1);
}

TEST_F(History, a_task_that_never_returns_counts_as_paused_only_for_a_while) {
  record({0, 1}, {.activity = {{"", "app"}, State::kPaused, "a rule"}, .away_for = Seconds(30)});
  EXPECT_EQ(recorded_s(21), 21);
  EXPECT_EQ(recorded_s(), 1 + 30 + 60);
  record({5000, 5001}, working);
  EXPECT_EQ(recorded_s(), 1 + 30 + 60 + 1);
}

TEST_F(History, a_damaged_file_is_set_aside_and_a_later_versions_is_left_alone) {
  const fs::path file = history_file(state_dir);
  write_atomically(file, bytes_of(std::string(2000, 'x')));
  record({0, 1}, working);
  EXPECT_EQ(recorded_s(), 1);
  EXPECT_EQ(fs::file_size(file.native() + ".damaged"), 2000U);

  Database(file).run("PRAGMA user_version = 2");
  record({2, 3}, working);
  EXPECT_TRUE(test::error_of([&] { recorded_s(); }).ends_with("from a later version of ebbwork"));
  EXPECT_EQ(Database(file).run("SELECT sum(ms) FROM uses"), 1000);
}

TEST_F(History, a_link_in_place_of_the_file_is_not_followed) {
  write_atomically(scratch / "other", {});
  fs::create_symlink(scratch / "other", history_file(state_dir));
  record({0, 1}, working);
  EXPECT_EQ(fs::file_size(scratch / "other"), 0U);
}

using SlowHistory = History;

TEST_F(SlowHistory, a_year_with_four_apps_and_five_sensors_is_kept_whole_in_under_20_mb) {
  const std::uint64_t bytes = fill(365, 8);
  fmt::print("{:.1f} MB\n", static_cast<double>(bytes) / 1e6);
  EXPECT_LT(bytes, 20e6);
  EXPECT_EQ(Store(state_dir).read(kFirst, kFirst + 1, 1, start).use.size(), 8U);
}

TEST_F(SlowHistory, a_busier_one_loses_its_oldest_weeks_instead_of_growing) {
  EXPECT_LT(fill(100, 80), 20e6);
  EXPECT_TRUE(Store(state_dir).read(kFirst, kFirst + 96, 1, start).empty());
  EXPECT_EQ(Store(state_dir).read(kFirst + 96 * 70, kFirst + 96 * 71, 1, start).use.size(), 80U);
}

}  // namespace
}  // namespace ebbwork::history
