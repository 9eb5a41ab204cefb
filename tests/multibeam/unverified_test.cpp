// What catches a runner that misses signals, or invents them.

#include <gtest/gtest.h>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/nominee.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/serial.h"
#include "tests/support/local_job.h"

namespace ebbwork::multibeam {
namespace {

using Nominees = std::vector<Nominee>;

class UnverifiedTest : public testing::Test, public sdk::SliceRunner {
protected:
  Bytes run(const sdk::JobData& job, const sdk::Slice& slice) override {
    auto output = decode<SliceOutput>(honest->run(job, slice));
    tamper(output.nominees);
    return encode(output);
  }

  test::TaskFiles files{app(), generate_unit(kTinyRecipe).text};
  dispatcher::JobWriter writer{files.spec()};
  sdk::JobData data{1, writer.job()->data().bytes()};
  planner::Planner planner{device::Cpu::this_machine()};
  std::unique_ptr<sdk::SliceRunner> honest = app().runner(planner);
  std::function<void(Nominees&)> tamper = [](Nominees& /*nominees*/) {};
};

TEST_F(UnverifiedTest, a_spot_check_finds_each_kind_that_is_missed) {
  const auto complaints = [this] {
    int count = 0;
    for (sdk::Step step = 0; step < 12; ++step)
      count += app().spot_check(data, step, *this, *honest) ? 1 : 0;
    return count;
  };
  EXPECT_EQ(complaints(), 0);
  for (const Kind kind : kKinds) {
    tamper = [kind](Nominees& all) {
      std::erase_if(all, [kind](const Nominee& one) { return one.kind == kind; });
    };
    EXPECT_GT(complaints(), 0) << Signal{.kind = kind}.tag();
  }
}

TEST(SpotCheck, passes_at_lengths_whose_blocks_outlast_the_beam) {
  std::string text = generate_unit(kTinyRecipe).text;
  const std::string angle = "<true_angle_range>0.42";
  text.replace(text.find(angle), angle.size(), "<true_angle_range>1.33");
  const test::TaskFiles files{app(), text};
  const dispatcher::JobWriter writer{files.spec()};
  const sdk::JobData data{1, writer.job()->data().bytes()};
  const Analysis analysis(data.bytes);
  const auto longest = std::ranges::max_element(
      analysis.steps(), {}, [](const StepPlan& step) { return step.pair.length; });
  ASSERT_EQ(analysis.plan(longest->pair).grid.window, 0);

  const planner::Planner planner{device::Cpu::this_machine()};
  const std::unique_ptr<sdk::SliceRunner> runner = app().runner(planner);
  EXPECT_EQ(app().spot_check(data, longest - analysis.steps().begin(), *runner, *runner),
            std::nullopt);
}

TEST_F(UnverifiedTest, an_invented_score_is_refuted_and_leaves_no_trace) {
  const sdk::Slice slice{0, 12, writer.hints()};
  const Bytes before = writer.checkpoint();
  tamper = [](Nominees& all) { all.push_back({Kind::kSpike, 11, 0, 0, 1e6F, true}); };
  EXPECT_FALSE(writer.commit(slice.end, run(data, slice), false));
  EXPECT_EQ(writer.checkpoint(), before);
  EXPECT_TRUE(writer.commit(slice.end, honest->run(data, slice), false));
  EXPECT_EQ(writer.next_step(), slice.end);
}

}  // namespace
}  // namespace ebbwork::multibeam
