// The variants of `fit` on the first OpenCL device. Oclgrind runs only SlowOpenclSmall.

#include <gtest/gtest.h>

#include "src/apps/period_search/opencl/app.h"
#include "src/apps/period_search/opencl/fit.h"
#include "support.h"
#include "tests/support/opencl_runner.h"

namespace ebbwork::period_search {
namespace {

using Visit = std::function<void(FitGpuKernel&, opencl::Queue&)>;

void for_each_device_variant(const FitProblem& problem, const Visit& visit) {
  int tried = 0;
  for (const auto& variant : FitOnGpu::variants()) {
    if (!variant.estimate(test::opencl_device().gpu(), problem)) continue;
    SCOPED_TRACE(problem.describe() + ", " + variant.name);
    opencl::Queue queue = test::guarded_queue();
    visit(*variant.build(queue, problem), queue);
    queue.verify_guards();
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

void expect_checks_to_pass(const Resolution& resolution) {
  for_each_device_variant({resolution}, [&](FitGpuKernel& kernel, opencl::Queue& queue) {
    EXPECT_NO_THROW(FitOnGpu::run_checks({resolution}, kernel, queue));
  });
}

// Compares the fits from all poles with the reference's. Each must also come out the same alone.
void expect_as_on_the_cpu(const Unit& unit, std::size_t poles = kPoles) {
  const SharedMemory data = Search::prepare(unit, "unit");
  const Search search(data.bytes());
  const Observations& observations = search.observations();
  const auto reference = FitProblem::variants().front().build(search.problem());
  std::vector<Parameters> starts;
  std::vector<FitResult> expected;
  for (std::size_t pole = 0; pole < poles; ++pole) {
    starts.push_back(search.settings(0, pole, 1).start);
    expected.push_back(reference->run(observations, search.settings(0, pole, 1)));
  }
  for_each_device_variant(search.problem(), [&](FitGpuKernel& kernel, opencl::Queue& queue) {
    const DeviceObservations uploaded{observations,
                                      queue.upload(std::as_bytes(observations.curves)),
                                      queue.upload(std::as_bytes(observations.batches))};
    const std::vector<FitResult> all = kernel.run(uploaded, search.settings(0, 0, 1), starts);
    ASSERT_EQ(all.size(), poles);
    for (std::size_t pole = 0; pole < poles; ++pole) {
      EXPECT_NEAR(all[pole].deviation, expected[pole].deviation, 1e-8) << pole;
      EXPECT_NEAR(all[pole].dark_percent, expected[pole].dark_percent, 1e-6) << pole;
      EXPECT_NEAR(all[pole].parameters[kLongitude], expected[pole].parameters[kLongitude], 1e-6);
    }
    EXPECT_EQ(
        kernel.run(uploaded, search.settings(0, 0, 1), std::span(starts).last(1)).at(0).parameters,
        all.back().parameters);
  });
}

TEST(SlowOpenclSmall, every_variant_passes_its_check) {
  expect_checks_to_pass({0, 0, 1});
  expect_checks_to_pass({3, 3, 3});
}

// Degree 7 takes two passes over the facets, and in 8 KiB its matrix stays in global memory.
TEST(SlowOpenclSmall, a_high_degree_is_fitted_as_on_the_cpu) {
  Unit unit = make_up_asteroid({12, 1}, 1).unit;
  unit.resolution = {7, 5, 4};
  unit.stop_condition = 2;
  expect_as_on_the_cpu(unit, 2);
}

TEST(SlowOpencl, every_variant_passes_its_check) {
  for (const Resolution resolution :
       {Resolution{5, 2, 7}, Resolution{6, 6, 6}, Resolution{10, 10, 11}}) {
    expect_checks_to_pass(resolution);
  }
}

TEST(SlowOpencl, fits_stop_where_the_cpus_do) {
  Unit unit = quick_unit(1, 10);
  for (const auto& [condition, least] : {std::pair(1.0, 0), std::pair(1.0, 1), std::pair(7.0, 0),
                                         std::pair(0.01, 0), std::pair(0.01, 6)}) {
    SCOPED_TRACE(fmt::format("stop condition {}, at least {} steps", condition, least));
    unit.stop_condition = condition;
    unit.least_steps = least;
    expect_as_on_the_cpu(unit);
  }
}

TEST(SlowOpencl, a_singular_system_and_a_curve_without_weight_are_treated_as_on_the_cpu) {
  Unit unit = quick_unit(1, 10);
  unit.curves.front().weight = 0;
  expect_as_on_the_cpu(unit);
  unit.surge = {0, false};
  expect_as_on_the_cpu(unit);
}

// There are more points than 32 chunks of the usual length hold, in long curves and in many short
// ones.
TEST(SlowOpencl, many_points_and_curves_are_fitted_as_on_the_cpu) {
  Unit unit = make_up_asteroid({9000, 1}, 1).unit;
  unit.resolution = quick_unit(1, 10).resolution;
  unit.stop_condition = 3;
  const LightCurve last = unit.curves.back();
  for (std::size_t count = 1; count <= 200; ++count) {
    unit.curves.push_back(
        {{&last.points[count], &last.points[count + 1 + count % 19]}, count % 7 == 0});
  }
  expect_as_on_the_cpu(unit, 3);
}

TEST(SlowOpencl, real_fits_stray_but_no_spot_check_blames_the_device) {
  const fs::path folder = test::shared_multibeam().parent_path() / "asteroids/cases";
  if (!fs::exists(folder)) GTEST_SKIP() << "no real work units at " << folder;
  constexpr sdk::Step kChecks = 40;
  const planner::Planner planner(device::Cpu::this_machine());
  std::size_t further_calls = 0;
  for (const char* name : {"tiny.in", "absolute.in", "sparse.in", "fixed_scattering.in"}) {
    const std::unique_ptr<sdk::Job> job = app().open({{name, read_file(folder / name)}}, {});
    const sdk::JobData data{1, job->data().bytes()};
    test::RunnerOnDevice suspect(opencl_app(), data.bytes);
    const std::unique_ptr<sdk::SliceRunner> trusted = app().runner(planner);
    for (sdk::Step step = 0; step < kChecks; ++step) {
      EXPECT_EQ(app().spot_check(data, step, suspect, *trusted), std::nullopt) << name;
    }
    further_calls += suspect.calls - kChecks;
  }
  EXPECT_GT(further_calls, 0) << "no fit has strayed";
}

}  // namespace
}  // namespace ebbwork::period_search
