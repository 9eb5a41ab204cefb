#include <gtest/gtest.h>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/search/sweeper.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/serial.h"
#include "tests/support/local_job.h"

namespace ebbwork::multibeam {
namespace {

class Sweeps : public testing::Test {
protected:
  // Runs the job up to that step. Returns the share of the swept blocks that were ruled out.
  double run_until(sdk::Step end) {
    Sweeper sweeper(planner);
    double swept = 0;
    double ruled_out = 0;
    while (!writer.finished() && writer.next_step() < end) {
      const auto hints = decode<SliceHints>(writer.hints());
      const sdk::Step step = writer.next_step();
      const sdk::Slice slice{step, step + 1, writer.hints()};
      sweeper.take_in(analysis, slice, hints.sweeps,
                      Shortlist(analysis.settings(), hints.standing));
      const LengthPlan& plan = analysis.plan(analysis.steps()[step].pair);
      for (std::size_t block = 0; plan.swept && block < plan.grid.rows; ++block, ++swept)
        ruled_out += sweeper.rules_out(step, block) ? 1 : 0;
      writer.commit(slice.end, runner->run(data, slice));
    }
    return ruled_out / swept;
  }

  std::string unit = test::with_field(
      test::with_field(generate_unit(kTinyRecipe).text, "chirp_resolution", "0.333"), "max_signals",
      "0");
  test::TaskFiles files{app(), unit};
  dispatcher::JobWriter writer{files.spec()};
  sdk::JobData data{1, writer.job()->data().bytes()};
  Analysis analysis{data.bytes};
  planner::Planner planner{device::Cpu::this_machine()};
  std::unique_ptr<sdk::SliceRunner> runner = app().runner(planner);
};

TEST_F(Sweeps, come_before_the_steps_that_they_serve) {
  ASSERT_FALSE(analysis.sweeps().empty());
  for (std::size_t i = 0; i < analysis.sweeps().size(); ++i)
    ASSERT_LT(analysis.sweeps()[i].step, analysis.steps_served_by(i).front());
}

TEST_F(Sweeps, rule_out_most_blocks_and_leave_the_result_as_it_was) {
  EXPECT_GT(run_until(analysis.steps().size()), 0.7);

  const test::TaskFiles other_files{app(), unit};
  dispatcher::JobWriter other{other_files.spec()};
  for (sdk::Step step = 0; !other.finished(); ++step) {
    const SliceHints without_sweeps{decode<SliceHints>(other.hints()).standing};
    other.commit(step + 1, runner->run(data, {step, step + 1, encode(without_sweeps)}));
  }
  EXPECT_TRUE(files.output() == other_files.output());
}

TEST_F(Sweeps, are_not_made_while_a_gpu_works_on_the_job) {
  run_until(1);
  ASSERT_TRUE(writer.commit(2, runner->run(data, {1, 2, writer.hints()}), false));
  run_until(100);
  EXPECT_FALSE(decode<SliceHints>(writer.hints()).wants_sweeps);
  run_until(300);
  EXPECT_TRUE(decode<SliceHints>(writer.hints()).wants_sweeps);
}

}  // namespace
}  // namespace ebbwork::multibeam
