#include "src/sdk/test_kit.h"

#include <gtest/gtest.h>

#include "tests/support/collatz_app.h"
#include "tests/support/counting_app.h"
#include "tests/support/doubling.h"
#include "tests/support/doubling_app.h"

namespace ebbwork::sdk {
namespace {

enum class Defect : std::uint8_t { kNone, kForgets, kSeesSlices, kSeesThreads };

// Adds up the numbers of its steps.
class AddingApp : public App {
public:
  explicit AddingApp(Defect defect) : defect_(defect) {}

  [[nodiscard]] const AppInfo& info() const override { return test::counting_app().info(); }
  [[nodiscard]] std::unique_ptr<Job> open(const std::vector<Input>& inputs,
                                          const Options& /*options*/) const override {
    return std::make_unique<Sum>(inputs[0].bytes, defect_);
  }
  [[nodiscard]] std::unique_ptr<SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<Adder>(defect_);
  }

private:
  struct Sum : Job {
    Sum(ByteView input, Defect own) : memory(SharedMemory::copy_of(input)), defect(own) {}
    [[nodiscard]] const SharedMemory& data() const override { return memory; }
    [[nodiscard]] Step steps() const override { return 100; }
    [[nodiscard]] Bytes save() const override {
      return encode(defect == Defect::kForgets ? 0 : total);
    }
    [[nodiscard]] Bytes hints() const override { return encode(total); }
    void restore(ByteView state) override { total = decode<Step>(state); }
    AfterCommit commit(ByteView output, Outputs& /*outputs*/) override {
      total = decode<Step>(output) + (defect == Defect::kSeesThreads ? 0 : total);
      return AfterCommit::kContinue;
    }
    std::string finish(Outputs& outputs) override {
      outputs.append(0, encode(total));
      return {};
    }

    SharedMemory memory;
    Defect defect;
    Step total = 0;
  };

  struct Adder : SliceRunner {
    explicit Adder(Defect own) : defect(own) {}
    Bytes run(const JobData& /*data*/, const Slice& slice) override {
      Step sum = defect == Defect::kSeesThreads ? decode<Step>(slice.hints) : 0;
      for (Step step = slice.first; step < slice.end; ++step) sum += step;
      return encode(sum + (defect == Defect::kSeesSlices ? 1 : 0));
    }

    Defect defect;
  };

  Defect defect_;
};

std::vector<std::string> broken_by(const App& app, std::string_view text = "1") {
  std::vector<std::string> names;
  const ByteView bytes = bytes_of(text);
  for (const Promise& promise : verify(app, {{"in", {bytes.begin(), bytes.end()}}}, {})) {
    if (promise.breach) names.push_back(promise.name);
  }
  return names;
}

using Names = std::vector<std::string>;

TEST(TestKit, sound_apps_pass_also_with_no_steps_or_an_early_end) {
  EXPECT_EQ(broken_by(AddingApp(Defect::kNone)), Names{});
  for (const char* input : {"", "a", "many steps. and an early end"}) {
    EXPECT_EQ(broken_by(test::counting_app(), input), Names{}) << input;
  }
}

TEST(TestKit, steps_that_depend_on_a_commit_wait_for_it) {
  EXPECT_EQ(broken_by(test::collatz_app(), "7"), Names{});
}

TEST(TestKit, a_checkpoint_that_forgets_is_found) {
  EXPECT_EQ(broken_by(AddingApp(Defect::kForgets)), Names{"the same answer after each checkpoint"});
}

TEST(TestKit, a_result_that_depends_on_fresh_hints_is_found) {
  EXPECT_EQ(broken_by(AddingApp(Defect::kSeesThreads)),
            (Names{"the same answer on 2 threads", "the same answer on 7 threads"}));
}

TEST(TestKit, a_result_that_depends_on_the_slicing_is_found) {
  EXPECT_EQ(broken_by(AddingApp(Defect::kSeesSlices)).size(), 3);
}

TEST(TestKit, a_faulty_variant_is_found) {
  planner::use_doublers("modest");
  EXPECT_EQ(broken_by(test::doubling_app()), Names{});
  planner::use_doublers("modest illegal");
  EXPECT_EQ(broken_by(test::doubling_app()), Names{"every variant passes its checks"});
}

}  // namespace
}  // namespace ebbwork::sdk
