// A result has the same bytes however the work is cut up, and wherever it runs.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/serial.h"
#include "src/gpu/process.h"
#include "src/platform/process.h"
#include "src/protocol/rendezvous.h"
#include "tests/support/local_job.h"

namespace ebbwork::multibeam {
namespace {

using dispatcher::JobWriter;

// The parameter is a case in the shared data, or one of these two.
constexpr const char* kGenerated = "generated";
constexpr const char* kGeneratedStill = "generated_still";

std::string unit_named(const std::string& name) {
  if (name != kGenerated && name != kGeneratedStill) {
    return std::string(text_of(read_file(test::shared_multibeam() / "cases" / (name + ".wu"))));
  }
  const std::string unit = generate_unit({.samples = 1 << 17, .chirp_share = 0.005}).text;
  // A telescope that hardly moves has long windows, so its pairs are cut into several steps.
  return name == kGenerated ? unit : test::with_field(unit, "true_angle_range", "0.1");
}

class Repeatability : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!GetParam().starts_with(kGenerated)) {
      EBBWORK_SKIP_WITHOUT_SHARED_DATA();
    }
    unit = unit_named(GetParam());
    expected = test::run_job(app(), unit);
  }

  std::string unit;
  std::string expected;
  planner::Planner planner{device::Cpu::this_machine()};
  std::mt19937 random{1};
};

TEST_P(Repeatability, with_random_slices_stale_hints_and_several_runners) {
  const test::TaskFiles files(app(), unit);
  JobWriter writer(files.spec());
  const std::array runners = {app().runner(planner), app().runner(planner), app().runner(planner)};
  const sdk::Step steps = writer.job()->steps();
  std::deque<std::pair<sdk::Step, Bytes>> ahead;
  for (sdk::Step next = 0; !writer.finished(); ahead.pop_front()) {
    for (const std::size_t depth = 1 + random() % 8; ahead.size() < depth && next < steps;) {
      const sdk::Slice slice{next, std::min(next + 1 + random() % (1U << random() % 6), steps),
                             writer.hints()};
      sdk::SliceRunner& runner = *runners[random() % runners.size()];
      ahead.emplace_back(slice.end, runner.run({1, writer.job()->data().bytes()}, slice));
      next = slice.end;
    }
    writer.commit(ahead.front().first, ahead.front().second);
  }
  EXPECT_TRUE(files.output() == expected);
}

TEST_P(Repeatability, with_slices_in_a_child_process) {
  ipc::WorkerProcess child(sibling_executable("slice-host"), {});
  ipc::WorkerChannel<gpu::RunSlice, Bytes> host(child);

  const test::TaskFiles files(app(), unit);
  JobWriter writer(files.spec());
  while (!writer.finished()) {
    const sdk::Step end = std::min(writer.next_step() + 11, writer.job()->steps());
    host.post({"",
               1,
               {writer.next_step(), end, writer.hints()},
               std::make_shared<Fd>(writer.job()->data().file().duplicate())});
    writer.commit(end, host.await().value_or(Bytes()));
  }
  EXPECT_TRUE(files.output() == expected);
}

class AnyKernels : public Repeatability {};

// For each problem, the variant of that rank among those of `target` and those of none.
planner::CheckedVariants forcing(const planner::ProblemSet& problems, device::SimdTarget target,
                                 std::size_t rank) {
  planner::CheckedVariants chosen;
  for (const planner::TuningProblem& tuning_problem : problems.tuning_problems()) {
    std::size_t seen = 0;
    for (const planner::Candidate& one : std::span(tuning_problem.candidates).subspan(1)) {
      if (one.target != target && one.target != device::SimdTarget::kNone) continue;
      if (seen++ == rank) chosen[tuning_problem.key] = {one.name, one.revision};
    }
  }
  return chosen;
}

// With AVX-512 off, then AVX2 too, and so on.
TEST_P(AnyKernels, with_each_variant_of_each_simd_target_forced) {
  const device::Cpu cpu = device::Cpu::this_machine();
  planner::ProblemSet problems;
  const ByteView bytes = bytes_of(unit);
  app().list_problems({{"unit", {bytes.begin(), bytes.end()}}}, problems);
  ASSERT_FALSE(cpu.targets.empty());
  std::size_t runs = 0;
  for (const device::SimdTarget target : cpu.targets) {
    for (std::size_t rank = 0; !forcing(problems, target, rank).empty(); ++rank, ++runs) {
      const planner::Planner forced(cpu.up_to(target), forcing(problems, target, rank));
      EXPECT_TRUE(test::run_job(app(), unit, forced) == expected)
          << name_of(target) << ", " << rank;
    }
  }
  EXPECT_GE(runs, 2 * cpu.targets.size());
}

TEST_P(Repeatability, across_checkpoints) {
  const test::TaskFiles files(app(), unit);
  const std::unique_ptr<sdk::SliceRunner> runner = app().runner(planner);
  Bytes checkpoint;
  for (sdk::Step resume_at = 0, stride = 1;; stride *= 2) {
    JobWriter writer(files.spec(checkpoint));
    ASSERT_EQ(writer.next_step(), resume_at);
    resume_at += stride;
    test::advance(writer, *runner, resume_at);
    if (writer.finished()) break;
    checkpoint = writer.checkpoint();
    // This work is lost, though it may have reached the output.
    test::advance(writer, *runner, resume_at + 5);
  }
  EXPECT_TRUE(files.output() == expected);
}

TEST(GeneratedStill, has_pairs_of_several_steps) {
  const SharedMemory memory =
      prepare_analysis(parse_work_unit("unit", bytes_of(unit_named(kGeneratedStill))));
  EXPECT_FALSE(std::ranges::all_of(Analysis(memory.bytes()).steps(), &StepPlan::opens_pair));
}

TEST(ReferenceKernels, give_the_same_result_as_the_fast_ones) {
  const std::string unit = unit_named(kGenerated);
  EXPECT_TRUE(test::run_job(app(), unit, planner::Planner({})) == test::run_job(app(), unit));
}

std::string name_of_case(const testing::TestParamInfo<std::string>& unit) {
  return unit.param;
}

INSTANTIATE_TEST_SUITE_P(Quick, Repeatability, testing::Values(kGenerated, kGeneratedStill),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, Repeatability,
                         testing::Values("arecibo_gaussians", "gaussian_start_up", "overflow_mixed",
                                         "vlar_long_pulses"),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Quick, AnyKernels, testing::Values(kGenerated, kGeneratedStill),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, AnyKernels,
                         testing::Values("arecibo_gaussians", "autocorrelations", "blc04_pulses",
                                         "blc13_wide_chirp", "blc23_fine_chirp",
                                         "gaussian_start_up", "legacy_reference", "overflow_mixed",
                                         "overflow_spikes", "real_thresholds", "shorty_triplets",
                                         "vlar_long_pulses", "vlar_two_bit_wide_chirp"),
                         name_of_case);

}  // namespace
}  // namespace ebbwork::multibeam
