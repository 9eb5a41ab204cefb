#include <gtest/gtest.h>

#include <cmath>

#include "src/apps/period_search/slices.h"
#include "support.h"

namespace ebbwork::period_search {
namespace {

// The CPU's runner, whose requests and answers a test may change.
class AlteredRunner : public sdk::SliceRunner {
public:
  std::function<void(Hints&)> alter_hints = [](Hints& /*hints*/) {};
  std::function<void(Solution&)> alter_solution = [](Solution& /*solution*/) {};
  int calls = 0;

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    ++calls;
    auto hints = decode<Hints>(slice.hints);
    alter_hints(hints);
    auto solutions =
        decode<std::vector<Solution>>(runner_->run(data, {slice.first, slice.end, encode(hints)}));
    alter_solution(solutions.back());
    return encode(solutions);
  }

private:
  planner::Planner planner_{device::Cpu::this_machine()};
  std::unique_ptr<sdk::SliceRunner> runner_ = app().runner(planner_);
};

class SpotCheck : public testing::Test {
protected:
  // The complaints about `suspect`, over the job's first steps.
  std::vector<std::string> complaints(const Unit& unit, sdk::Step most = 20) {
    const std::unique_ptr<sdk::Job> job = app().open({input_of(format_unit(unit))}, {});
    std::vector<std::string> all;
    for (sdk::Step step = 0; step < std::min(job->steps(), most); ++step) {
      if (const auto complaint = app().spot_check({1, job->data().bytes()}, step, suspect, trusted))
        all.push_back(*complaint);
    }
    return all;
  }

  AlteredRunner suspect;
  AlteredRunner trusted;
};
using HeavySpotCheck = SpotCheck;

TEST_F(SpotCheck, a_right_device_costs_one_fit_even_at_a_step_of_a_later_round) {
  EXPECT_EQ(complaints(quick_unit(1, 5)), std::vector<std::string>());
  EXPECT_EQ(trusted.calls, 20);
}

TEST_F(HeavySpotCheck, fits_that_stray_through_rounding_are_no_fault) {
  suspect.alter_hints = [](Hints& hints) { hints.colatitude_offset += 1e-14; };
  Unit unit = make_up_asteroid({24, 4}, 1).unit;
  unit.stop_condition = 100;
  EXPECT_EQ(complaints(unit, 40), std::vector<std::string>());
  EXPECT_GT(suspect.calls, 40) << "no fit has strayed";
}

// With one phase angle in each relative curve, the derivatives of the phase function are only
// noise.
TEST_F(SpotCheck, data_that_leaves_a_parameter_open_is_no_fault) {
  suspect.alter_hints = [](Hints& hints) { hints.colatitude_offset += 1e-14; };
  Unit unit = quick_unit(2, 10);
  for (LightCurve& curve : unit.curves) {
    for (Point& point : curve.points)
      std::tie(point.sun, point.observer) =
          std::pair(curve.points[0].sun, curve.points[0].observer);
  }
  EXPECT_EQ(complaints(unit), std::vector<std::string>());
  EXPECT_GT(trusted.calls, 60) << "no short fit has differed";
  suspect.alter_solution = [](Solution& solution) { solution.rms = NAN; };
  EXPECT_EQ(complaints(unit).size(), 20);
}

TEST_F(SpotCheck, a_small_steady_error_is_caught) {
  suspect.alter_solution = [](Solution& solution) { solution.rms += 1e-5; };
  const std::vector<std::string> all = complaints(quick_unit(2, 10));
  ASSERT_EQ(all.size(), 20);
  EXPECT_EQ(all.back(), "its first steps are not the CPU's for pole 10 of trial period 2");
  suspect.alter_solution = [](Solution& solution) { solution.latitude_degrees = NAN; };
  EXPECT_EQ(complaints(quick_unit(2, 10)).size(), 20);
}

TEST_F(SpotCheck, an_error_that_only_whole_fits_have_is_caught) {
  suspect.alter_hints = [](Hints& hints) { hints.colatitude_offset += hints.short_fit ? 0 : 0.01; };
  const std::vector<std::string> all = complaints(quick_unit(2, 10));
  ASSERT_EQ(all.size(), 20);
  EXPECT_EQ(all.back(), "none of its fits for trial period 2 is the CPU's");
}

TEST_F(SpotCheck, an_error_that_comes_and_goes_is_caught) {
  suspect.alter_solution = [this](Solution& solution) {
    solution.rms += suspect.calls == 1 ? 0.01 : 0;
  };
  EXPECT_EQ(complaints(quick_unit(2, 10)),
            std::vector<std::string>{"it gives two different fits for pole 1 of trial period 1"});
}

}  // namespace

}  // namespace ebbwork::period_search
