#include "tests/support/doubling_app.h"

#include <algorithm>

#include "src/planner/plans.h"
#include "tests/support/counting_app.h"
#include "tests/support/doubling.h"

namespace ebbwork::test {
namespace {

constexpr std::size_t kDoubled = 256;

class DoublingRunner : public sdk::SliceRunner {
public:
  explicit DoublingRunner(const planner::Planner& planner) : plans_(planner) {}

  Bytes run(const sdk::JobData& /*data*/, const sdk::Slice& slice) override {
    Bytes marks;
    for (sdk::Step step = slice.first; step < slice.end; ++step) {
      std::vector<float> in = planner::noise(kDoubled, static_cast<unsigned>(step));
      std::vector<float> out(kDoubled + 1, 1);
      plans_[{kDoubled}].run(in, std::span(out).first(kDoubled));
      const bool right = out.back() == 1 && std::equal(in.begin(), in.end(), out.begin(),
                                                       [](float x, float y) { return y == 2 * x; });
      marks.push_back(static_cast<std::byte>(right ? '+' : '-'));
    }
    return marks;
  }

private:
  planner::Plans<planner::DoublingProblem> plans_;
};

class DoublingApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return counting_app().info(); }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    return counting_app().open(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return std::make_unique<DoublingRunner>(planner);
  }

  void list_problems(const std::vector<sdk::Input>& /*inputs*/,
                     planner::ProblemSet& problems) const override {
    problems.add(planner::DoublingProblem{kDoubled}, 1);
  }
};

}  // namespace

const sdk::App& doubling_app() {
  static const DoublingApp app;
  return app;
}

void register_faulty_doublers() {
  planner::use_doublers("boastful modest wrong tail overrun nan illegal hang");
}

}  // namespace ebbwork::test
