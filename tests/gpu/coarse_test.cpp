#include "kernels/coarse/opencl.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/opencl/app.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/spot_check.h"
#include "src/apps/multibeam/unit/generator.h"
#include "tests/kernels/coarse_scene.h"
#include "tests/support/local_job.h"
#include "tests/support/opencl_runner.h"

namespace ebbwork {
namespace {

// The scene's block is the last of up to three, and the others are silent.
auto bounds_on_device(kernels::Scene& scene, kernels::BlockScores floors) {
  opencl::Queue queue = test::guarded_queue();
  const std::size_t length = scene.problem.length;
  const std::size_t silent = std::min<std::size_t>(scene.first_sample / length, 2);
  const auto upload = [&](std::span<const float> part) {
    std::vector<float> values(silent * length);
    values.insert(values.end(), part.begin(), part.end());
    return queue.upload(std::as_bytes(std::span(values)));
  };
  const kernels::Samples block = kernels::halves_of(scene.samples);
  const kernels::Blocks blocks{upload(block.re), upload(block.im), silent + 1,
                               scene.first_sample - silent * length};
  std::map<std::string, std::vector<kernels::BlockScores>> bounds;
  for (const auto& variant : kernels::CoarseOnGpu::variants()) {
    if (variant.estimate(queue.gpu(), scene.problem))
      bounds[variant.name] = variant.build(queue, scene.problem)->run(blocks, scene.chirps, floors);
  }
  queue.verify_guards();
  return bounds;
}

TEST(CoarseOnDevice, bounds_scores_that_are_a_hair_over_their_floors) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    kernels::expect_true_bounds({seed % 19 == 4 ? 131072U : 4096U, seed % 13 > 2}, seed,
                                bounds_on_device);
  }
}

TEST(CoarseOnDevice, its_bounds_are_as_tight_as_the_cpus) {
  constexpr kernels::BlockScores kFloors = kernels::kTypicalFloors;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    kernels::Scene scene({8192, true}, seed);
    scene.plant_tone(40, false);
    scene.plant_echo();
    const auto expected = scene.bounds_by(kernels::CoarseProblem::variants().back(), kFloors);
    for (const auto& [name, bounds] : bounds_on_device(scene, kFloors)) {
      for (std::size_t i = 0; i < kernels::kRates; ++i) {
        for (const auto score : {&kernels::BlockScores::spike, &kernels::BlockScores::autocorr}) {
          const float on_cpu = std::max(expected[i].*score, kFloors.*score);
          ASSERT_NEAR(std::max(bounds[i].*score, kFloors.*score), on_cpu, 1e-3 * on_cpu)
              << name << ", seed " << seed << ", rate " << i;
        }
      }
    }
  }
}

TEST(CoarseOnDevice, passes_spot_checks_and_leaves_a_result_as_it_was) {
  using namespace multibeam;
  const std::string unit = test::with_field(
      test::with_field(generate_unit(kTinyRecipe).text, "chirp_resolution", "0.333"), "max_signals",
      "0");
  const test::TaskFiles files(app(), unit);
  dispatcher::JobWriter writer(files.spec());
  const sdk::JobData data{1, writer.job()->data().bytes()};
  const Analysis analysis(data.bytes);
  test::RunnerOnDevice device(opencl_app(), data.bytes);
  const planner::Planner planner(device::Cpu::this_machine());
  const std::unique_ptr<sdk::SliceRunner> cpu = app().runner(planner);
  const auto has_searched_coarsely = [&device] {
    return device.take_timings().kernels.contains("bound_autocorrs");
  };

  for (sdk::Step step = 0; step < analysis.steps().size(); step += 35)
    EXPECT_EQ(compare_runners(data, step, device, *cpu), std::nullopt) << step;
  EXPECT_TRUE(has_searched_coarsely());
  while (!writer.finished())
    test::advance(writer, device,
                  std::min<sdk::Step>(writer.next_step() + 300, analysis.steps().size()));
  EXPECT_TRUE(files.output() == test::run_job(app(), unit));
  EXPECT_TRUE(has_searched_coarsely());
}

}  // namespace
}  // namespace ebbwork
