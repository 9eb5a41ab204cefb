#include "dispatcher/task.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "dispatcher/scheduler.h"
#include "tests/support/collatz_app.h"
#include "tests/support/counting_app.h"
#include "tests/support/local_job.h"

namespace ebbwork::dispatcher {
namespace {

// A task whose work items the test performs by hand, at a made-up pace.
class HandDriven {
public:
  explicit HandDriven(std::string_view input, const sdk::App& app = test::counting_app())
      : files_(app, input), task_(1, files_.spec()) {}

  Task* operator->() { return &task_; }
  [[nodiscard]] std::string output() const { return files_.output(); }

  void complete(WorkItem item, Seconds per_step = Seconds(1)) {
    context_.perform(item);
    if (const auto* run = std::get_if<RunSlice>(&item.work)) {
      item.cpu_time = per_step * (run->slice.end - run->slice.first);
    }
    task_.absorb(std::move(item));
  }

  // Keeps four work items out, and completes them in a random order.
  std::vector<protocol::Message> finish_shuffled(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<WorkItem> out;
    while (!task_.ended()) {
      while (out.size() < 4 && task_.has_work(most_ahead_for(4)))
        out.push_back(task_.take_work_item(kSliceTime));
      std::ranges::shuffle(out, random);
      complete(std::move(out.back()), kSliceTime / (1 + random() % 6));
      out.pop_back();
    }
    return task_.take_messages();
  }

private:
  test::TaskFiles files_;
  Task task_;
  test::Scratch state_;
  WorkerContext context_{std::make_shared<Planning>(state_ / "", std::vector{device::Cpu()})};
};

std::string alphabets(int count) {
  std::string text;
  for (int i = 0; i < 26 * count; ++i) text += static_cast<char>('a' + i % 26);
  return text;
}

TEST(Task, commits_in_step_order_whichever_slice_ends_first) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    HandDriven task(alphabets(10));
    EXPECT_TRUE(std::holds_alternative<protocol::Done>(task.finish_shuffled(seed).back()));
    EXPECT_EQ(task.output(), '[' + alphabets(10) + "]260");
  }
}

TEST(Task, a_commit_that_ends_the_job_discards_the_slices_after_it) {
  HandDriven task("abc." + alphabets(3));
  const std::vector<protocol::Message> messages = task.finish_shuffled(1);
  EXPECT_EQ(std::get<protocol::Notice>(messages.front()).text, "ended early");
  EXPECT_EQ(task.output(), "[abc]3");
}

TEST(Task, steps_that_depend_on_a_commit_wait_for_it) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    HandDriven task("6", test::collatz_app());
    EXPECT_TRUE(std::holds_alternative<protocol::Done>(task.finish_shuffled(seed).back()));
    EXPECT_EQ(task.output(), "3 10 5 16 8 4 2 1 ");
  }
}

TEST(Task, the_fraction_done_goes_by_the_steps_that_the_job_expects) {
  HandDriven task("6", test::collatz_app());
  while (task.output() != "3 10 5 16 ") task.complete(task->take_work_item(kSliceTime));
  EXPECT_EQ(task->progress().fraction, 0.5);
}

TEST(Task, fails_if_the_job_has_no_step_ready_and_does_not_end) {
  HandDriven task("0", test::collatz_app());
  EXPECT_EQ(std::get<protocol::Failure>(task.finish_shuffled(1).back()).diagnostic.message(),
            "the job has not ended, but its step 0 is not ready");
}

TEST(Task, a_slice_that_throws_fails_the_task_with_its_reason) {
  HandDriven task(alphabets(1) + '!');
  const auto failure = std::get<protocol::Failure>(task.finish_shuffled(1).back());
  EXPECT_EQ(failure.diagnostic.message(), "a slice went wrong");
  EXPECT_EQ(failure.exit_status(), kExitFailed);
}

TEST(Task, runs_only_a_bounded_way_ahead_of_a_slice_that_is_stuck) {
  HandDriven task(alphabets(10));
  task.complete(task->take_work_item(kSliceTime));
  WorkItem stuck = task->take_work_item(kSliceTime);
  int ahead = 0;
  for (; task->has_work(most_ahead_for(2)); ++ahead)
    task.complete(task->take_work_item(kSliceTime));
  EXPECT_EQ(ahead, 15);
  EXPECT_EQ(task.output(), "[");
  task.complete(std::move(stuck));
  EXPECT_TRUE(task->has_work(most_ahead_for(2)));
}

TEST(Task, sizes_slices_to_the_measured_pace) {
  HandDriven task(alphabets(1000));
  sdk::Step size = 0;
  for (int i = 0; i < 40; ++i) {
    WorkItem item = task->take_work_item(kSliceTime);
    if (const auto* run = std::get_if<RunSlice>(&item.work))
      size = run->slice.end - run->slice.first;
    task.complete(std::move(item), kSliceTime / 100);
  }
  EXPECT_NEAR(static_cast<double>(size), 100, 1);
}

TEST(Task, answers_a_checkpoint_request_after_the_commit_under_way) {
  HandDriven task("abcdef");
  task.complete(task->take_work_item(kSliceTime));
  task.complete(task->take_work_item(kSliceTime));
  WorkItem commit = task->take_work_item(kSliceTime);
  task->request_checkpoint();
  EXPECT_TRUE(task->take_messages().empty());
  task.complete(std::move(commit));
  const auto answer = std::get<protocol::Checkpoint>(task->take_messages().back());
  EXPECT_EQ(unpack_checkpoint(answer.bytes).next_step, 1);
}

}  // namespace
}  // namespace ebbwork::dispatcher
