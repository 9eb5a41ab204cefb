#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "src/sdk/test_kit.h"
#include "support.h"

namespace ebbwork::period_search {
namespace {

// A job that is told what its fits found.
class ScriptedJob {
public:
  ScriptedJob(std::size_t trial_periods, double weight)
      : files_(app(), format_unit(quick_unit(trial_periods, weight))), writer_(files_.spec()) {}

  dispatcher::JobWriter* operator->() { return &writer_; }
  [[nodiscard]] std::string output() const { return files_.output(); }

  void commit(const std::vector<Solution>& fits) {
    writer_.commit(writer_.next_step() + fits.size(), encode(fits));
  }

  void commit_periods(std::size_t count, double dark_percent) {
    commit(std::vector(count * kPoles, Solution{5, 0.25, 3, dark_percent, 10, 20}));
  }

private:
  test::TaskFiles files_;
  dispatcher::JobWriter writer_;
};

TEST(PeriodSearchJob, doubles_the_weight_until_the_shapes_close_and_keeps_that_round) {
  ScriptedJob job(12, 0.1);
  for (const sdk::Step end : {100, 200}) {
    EXPECT_EQ(job->ready_steps(), end);
    job.commit_periods(10, 1);
    EXPECT_EQ(job.output(), "");
  }
  job.commit_periods(10, 0.94);
  EXPECT_EQ(job->ready_steps(), 320);
  EXPECT_EQ(job->fraction_done(), 300.0 / 320);
  job.commit_periods(2, 7);
  EXPECT_TRUE(job->finished());
  const std::vector<Solution> lines = parse_result(input_of(job.output()));
  ASSERT_EQ(lines.size(), 12);
  EXPECT_EQ(std::tie(lines[0].dark_percent, lines[1].dark_percent, lines[11].dark_percent),
            std::tuple(0.4, 0.9, 7));
}

TEST(PeriodSearchJob, takes_a_weight_of_ten_or_more_without_a_round) {
  ScriptedJob job(1, 3.2);
  job.commit_periods(1, 5);
  job.commit_periods(1, 5);
  job.commit_periods(1, 5);
  EXPECT_TRUE(job->finished());
  EXPECT_EQ(job.output(), "5.00000000  0.250000  3.000000 12.8   10   20\n");
  EXPECT_EQ(ScriptedJob(20, 10)->ready_steps(), 200);
}

TEST(PeriodSearchJob, the_lowest_rms_wins_and_the_earlier_pole_wins_a_tie) {
  ScriptedJob job(3, 10);
  job.commit_periods(1, 0);
  std::vector fits(kPoles, Solution{.rms = 0.5});
  fits[0].rms = NAN;
  fits[3] = {6, 0.125, 1, NAN, -400.5, -0.25};
  fits[7] = {7, 0.125, 1, 0, 0, 0};
  job.commit(fits);
  job.commit(std::vector(kPoles, Solution{5, NAN, NAN, 1, 1, 1}));
  const std::vector<std::string_view> lines = {"6.00000000  0.125000  1.000000  1.0  -41   -0\n",
                                               "\n0.00000000  1000000000000000030378"};
  for (const std::string_view line : lines)
    EXPECT_NE(job.output().find(line), std::string::npos) << job.output();
}

// Each line is held to the ten fits, made one by one from the poles that the project uses.
TEST(HeavyPeriodSearchJob, each_of_the_ten_poles_wins_at_some_trial_period) {
  const std::vector<std::pair<double, double>> poles = {{0, 0},     {90, 0},   {180, 0},  {270, 0},
                                                        {60, 60},   {180, 60}, {300, 60}, {60, -60},
                                                        {180, -60}, {300, -60}};
  const std::string text = format_unit(quick_unit(120, 10));
  const std::vector<Solution> lines = parse_result(input_of(run_with("reference", text)));
  const SharedMemory data = Search::prepare(parse_unit(input_of(text)), "unit");
  const Search search(data.bytes());
  const auto kernel = FitProblem::variants().front().build(search.problem());
  std::set<std::size_t> winners;
  for (std::size_t period = 0; period < lines.size(); ++period) {
    std::vector<Solution> fits;
    for (const auto& [longitude, latitude] : poles) {
      FitSettings settings = search.settings(period, 0, 10);
      settings.start[kLongitude] = longitude * kDegree;
      settings.start[kColatitude] = (90 - latitude) * kDegree;
      fits.push_back(search.solution_of(kernel->run(search.observations(), settings)));
    }
    const auto best = std::ranges::min_element(fits, {}, &Solution::rms);
    EXPECT_NEAR(lines[period].chi_square, best->chi_square, 5.1e-7);
    EXPECT_EQ(lines[period].latitude_degrees, std::round(best->latitude_degrees));
    const auto as_good = [&best](const Solution& fit) {
      return fit.chi_square < best->chi_square + 1e-5;
    };
    if (std::ranges::count_if(fits, as_good) == 1) winners.insert(best - fits.begin());
  }
  EXPECT_EQ(winners.size(), poles.size());
}

TEST(HeavyPeriodSearchJob, gives_the_same_bytes_when_restarted_after_every_step) {
  const std::string text = format_unit(quick_unit(12, 0.002));
  const std::string expected = test::run_job(app(), text);
  const test::TaskFiles files(app(), text);
  const planner::Planner planner(device::Cpu::this_machine());
  std::size_t steps = 1;
  for (Bytes checkpoint;; ++steps) {
    dispatcher::JobWriter writer(files.spec(checkpoint));
    test::advance(writer, *app().runner(planner), writer.next_step() + 1);
    if (writer.finished()) break;
    checkpoint = writer.checkpoint();
  }
  EXPECT_EQ(files.output(), expected);
  EXPECT_GT(steps, 12 * kPoles) << "no round has failed";
}

TEST(HeavyPeriodSearchJob, keeps_the_promises_of_the_test_kit) {
  for (const sdk::Promise& promise :
       sdk::verify(app(), {input_of(format_unit(quick_unit(12, 0.1)))}, {})) {
    EXPECT_EQ(promise.breach, std::nullopt) << promise.name;
  }
}

// The layout of version 1, which later versions must go on reading.
TEST(PeriodSearchJob, resumes_from_a_state_in_the_second_round) {
  const std::unique_ptr<sdk::Job> job = app().open({input_of(format_unit(quick_unit(2, 0.1)))}, {});
  const Bytes state =
      encode(std::uint8_t{1}, std::uint64_t{20}, 0.2, false, std::uint64_t{13}, 6.0, 0.5, 2.0, 0.3,
             40.0, 50.0, std::uint64_t{1}, 5.0, 0.25, 1.0, 0.6, 10.0, 20.0);
  job->restore(state);
  struct : sdk::Outputs {
    std::string text;
    void append(std::size_t /*output*/, ByteView bytes) override { text += text_of(bytes); }
  } outputs;
  EXPECT_EQ(job->commit(encode(std::vector(7, Solution{.rms = 1})), outputs),
            sdk::AfterCommit::kEndJob);
  EXPECT_EQ(outputs.text,
            "5.00000000  0.250000  1.000000  0.2   10   20\n"
            "6.00000000  0.500000  2.000000  0.3   40   50\n");
  EXPECT_EQ(test::error_of([&] { job->restore(encode(std::uint8_t{2})); }),
            "it is from a later version");
}

}  // namespace
}  // namespace ebbwork::period_search
