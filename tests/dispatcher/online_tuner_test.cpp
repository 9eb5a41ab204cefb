#include "dispatcher/planning/online_tuner.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <thread>

#include "src/planner/plans.h"
#include "src/planner/wisdom_file.h"
#include "tests/support/doubling.h"
#include "tests/support/doubling_app.h"
#include "tests/support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

using planner::DoublingProblem;

// No faulty variant takes this size.
constexpr DoublingProblem kSoundOnly{252};

class OnlineTunerTest : public testing::Test {
protected:
  OnlineTunerTest() { test::register_faulty_doublers(); }

  std::shared_ptr<Planning> planning(TuningQueue::Terms terms = {}) {
    return std::make_shared<Planning>(folder / "", std::vector{cpu}, program, terms);
  }

  static std::string chosen(OnlineTuner& tuner) {
    tuner.before_slice();
    return tuner.planner().choose(kSoundOnly).variant->algorithm;
  }

  static void work_until_chosen(OnlineTuner& tuner, const std::string& name) {
    planner::Plans<DoublingProblem> plans(tuner.planner());
    std::vector<float> in(kSoundOnly.size);
    std::vector<float> out(in.size());
    // The limit is on CPU time, which does not pass while other programs have the cores.
    const Seconds start = thread_cpu_time();
    for (Seconds trials{}; chosen(tuner) != name; trials += tuner.take_trial_time()) {
      ASSERT_LT(thread_cpu_time() - start + trials, Seconds(120));
      for (int i = 0; i < 100; ++i) plans[kSoundOnly].run(in, out);
      tuner.after_slice(Seconds(0.01));
    }
  }

  // A measured plan that nothing in its making speaks against.
  void store_plan(const std::string& winner, Seconds time, int workers = 1) {
    planner::Plan plan{winner, planner::Effort::kPatient, 1, planner::this_host(), {}};
    for (const char* name : {"reference", "boastful", "modest"}) plan.trials[name] = {1, time};
    planner::Wisdom wisdom;
    wisdom.add(planner::PlanKey{cpu.identity(), kSoundOnly.describe(), workers}, plan);
    planner::store_wisdom(folder / "", wisdom);
  }

  test::Scratch folder;
  device::Cpu cpu{{}, "a CPU"};
  fs::path program = kThisExecutable;
};

TEST_F(OnlineTunerTest, starts_on_a_checked_estimate_and_measures_in_the_background) {
  OnlineTuner tuner(planning({.head_start = Seconds(0.01)}));
  EXPECT_EQ(chosen(tuner), "boastful");
  EXPECT_GT(tuner.time_lent(), Seconds());
  EXPECT_GT(tuner.take_trial_time(), Seconds());
  work_until_chosen(tuner, "modest");
  tuner.after_job();

  OnlineTuner next(planning());
  EXPECT_EQ(chosen(next), "modest");
  EXPECT_EQ(next.time_lent(), Seconds());
}

TEST_F(OnlineTunerTest, plans_again_when_real_calls_are_much_slower_than_predicted) {
  store_plan("boastful", Seconds(1e-9));
  OnlineTuner tuner(planning({.share = 1e3, .head_start = Seconds(0), .window = Seconds(0.01)}));
  EXPECT_EQ(chosen(tuner), "boastful");
  work_until_chosen(tuner, "modest");
}

TEST_F(OnlineTunerTest, chooses_by_the_number_of_workers) {
  store_plan("modest", Seconds(1), 1);
  store_plan("reference", Seconds(1), 16);
  const std::shared_ptr<Planning> shared = planning();
  OnlineTuner tuner(shared);
  EXPECT_EQ(chosen(tuner), "modest");
  shared->workers = 12;
  EXPECT_EQ(chosen(tuner), "reference");
}

TEST_F(OnlineTunerTest, workers_that_come_to_a_problem_together_share_one_check) {
  const std::shared_ptr<Planning> shared = planning();
  std::atomic<int> checkers = 0;
  {
    std::vector<std::jthread> workers(8);
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        OnlineTuner tuner(shared);
        EXPECT_EQ(chosen(tuner), "boastful");
        if (tuner.time_lent() > Seconds()) ++checkers;
      });
    }
  }
  EXPECT_EQ(checkers, 1);
}

TEST_F(OnlineTunerTest, a_check_waits_while_its_task_is_stopped) {
  OnlineTuner tuner(planning());
  tuner.set_task_stopped(true);
  EXPECT_THROW(chosen(tuner), Postponed);
  tuner.set_task_stopped(false);
  EXPECT_EQ(chosen(tuner), "boastful");
}

TEST_F(OnlineTunerTest, without_trials_only_the_reference_runs) {
  for (const char* broken : {"/no/such/program", "/bin/false"}) {
    program = broken;
    OnlineTuner tuner(planning());
    EXPECT_EQ(chosen(tuner), "reference");
  }
}

TEST_F(OnlineTunerTest, what_cannot_be_saved_stays_in_use) {
  const std::string newer = R"({"format": "ebbwork wisdom", "version": 2})";
  test::write_text(folder / planner::kWisdomFile, newer);
  OnlineTuner tuner(planning({.head_start = Seconds(0)}));
  work_until_chosen(tuner, "modest");
  tuner.after_job();
  EXPECT_EQ(chosen(tuner), "modest");
  EXPECT_EQ(text_of(read_file(folder / planner::kWisdomFile)), newer);
}

TEST_F(OnlineTunerTest, a_tuning_process_is_stopped_between_loans) {
  // One of the variants for this size hangs, so it cannot end meanwhile.
  planner::TuningProcess process({planner::Tuner::for_cpu(cpu, planner::Effort::kMeasure),
                                  planner::ProblemRef::of(DoublingProblem{256})},
                                 {});

  while (process.news().rejections().size() < 5) process.run_for(Seconds(0.05));
  process.run_for(Seconds(0.05));
  siginfo_t change{};
  ASSERT_EQ(waitid(P_ALL, 0, &change, WSTOPPED | WNOWAIT), 0);
  EXPECT_EQ(change.si_code, CLD_STOPPED);
}

}  // namespace
}  // namespace ebbwork::dispatcher
