#include "ebbwork/dispatcher/crew.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>

#include "ebbwork/base/give_way.h"
#include "ebbwork/test_support/counting_app.h"
#include "ebbwork/test_support/local_job.h"
#include "ebbwork/test_support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

// Opening a job takes until the test says so.
class SlowToOpen : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return test::counting_app().info(); }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    for (; !may_end; ++spins) give_way();
    return test::counting_app().open(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return test::counting_app().runner(planner);
  }

  std::atomic<bool> may_end = false;
  mutable std::atomic<std::uint64_t> spins = 0;
};

TEST(Crew, holds_a_long_chore_between_turns_and_lets_it_end_under_a_pause) {
  SlowToOpen app;
  const test::TaskFiles files(app, "abc");
  const Stakes stakes = {{1, {"multibeam", 1}}};
  Scheduler scheduler;
  const test::Scratch state;
  Crew crew(scheduler, std::make_shared<Planning>(state / "", std::vector{device::Cpu()}));
  const Crew::Source source{[](TaskId) { return true; },
                            [&](const Turn&) { return Chore{1, OpenJob{files.order(), nullptr}}; }};
  const auto take_turn = [&](Seconds patience) {
    crew.employ(rules::Priority::kNormal, source);
    std::array events = {readable(crew.fd())};
    wait_for_any(events, now() + patience);
    return crew.collect();
  };

  // The scheduler's clock stands still, so the first turn is never earned.
  scheduler.update(allot(stakes, test::Trial("setThrottle(all, 10)").limits()).of(kCpu));
  EXPECT_TRUE(take_turn(Seconds(100)).empty());
  const std::uint64_t spins = app.spins;
  EXPECT_TRUE(take_turn(Seconds(0.1)).empty());
  EXPECT_EQ(app.spins, spins);

  app.may_end = true;
  scheduler.update(allot(stakes, test::Trial("pause()").limits()).of(kCpu));
  ASSERT_EQ(take_turn(Seconds(100)).size(), 1);
  crew.employ(rules::Priority::kNormal, source);
  EXPECT_EQ(crew.size(), 0);
}

}  // namespace
}  // namespace ebbwork::dispatcher
