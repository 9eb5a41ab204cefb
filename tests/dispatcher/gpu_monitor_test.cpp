#include <gtest/gtest.h>
#include <sys/wait.h>

#include "dispatcher/gpu/gpu_monitor.h"
#include "dispatcher/scheduler.h"
#include "tests/support/counting_app.h"
#include "tests/support/local_job.h"

namespace ebbwork::dispatcher {
namespace {

// Two open tasks, and a GPU whose process only sleeps. The test makes up the work items' outcomes.
class GpuMonitorTest : public testing::Test {
protected:
  using State = protocol::GpuStatus::State;
  static constexpr DeviceId kNumber = 3;

  GpuMonitorTest() {
    write_atomically(state / "gpu", bytes_of("#!/bin/sh\nexec sleep 60\n"), fs::perms::owner_all);
    for (const auto& [id, task] : tasks) {
      WorkItem item = task->take_work_item(kSliceTime);
      auto& open = std::get<OpenJob>(item.work);
      open.writer = std::make_unique<JobWriter>(open.spec);
      task->absorb(std::move(item));
    }
    update_after(0);
  }

  void update_after(double seconds) {
    time += Seconds(seconds);
    monitor.update(true, tasks, time);
  }

  Slicer& slicer(TaskId task = 1) { return *tasks.at(task)->slicer(); }

  // Returns the slice's first step.
  sdk::Step run_slice(TaskId task = 1, DeviceId device = kNumber) {
    const Slicer::Ticket ticket = slicer(task).cut(device, kSliceTime, time);
    slicer(task).deliver({ticket, {}}, Seconds(1), time);
    return ticket.first;
  }

  [[nodiscard]] std::optional<TaskId> due() const {
    return monitor.due_for_a_check(tasks, 100, time);
  }

  // It passes, unless the test changes its outcome.
  WorkItem begin_check(TaskId task = 1) {
    monitor.begin_check(task, time);
    WorkItem item = tasks.at(task)->take_spot_check();
    item.executor = monitor.executor();
    return item;
  }

  static WorkItem with_complaint(WorkItem check) {
    std::get<SpotCheck>(check.work).complaint = "it misses a spike";
    return check;
  }

  [[nodiscard]] WorkItem failed_slice(const gpu::ErrorReply& error) const {
    return {.task = 1, .work = RunSlice(), .executor = monitor.executor(), .gpu_error = error};
  }

  // Any worker may have done it, so it names no GPU's process.
  static WorkItem refuted_commit(DeviceId device) { return {1, CommitSlices{nullptr, {}, device}}; }

  void review(const WorkItem& item) { monitor.review(item, tasks, time); }

  int passes_until_a_slice_is_released() {
    run_slice();
    int passes = 0;
    for (; slicer().has_unverified(kNumber) && passes < 10; ++passes) {
      time += Seconds(1);
      review(begin_check());
    }
    return passes;
  }

  [[nodiscard]] protocol::GpuStatus status() const { return monitor.status(time); }

  test::Scratch state;
  test::TaskFiles files{test::counting_app(), "abcdefghijklmnopqrstuvwxyz"};
  Tasks tasks = {{1, std::make_shared<Task>(1, files.spec())},
                 {2, std::make_shared<Task>(2, files.spec())}};
  Instant time{Seconds(1000)};
  fs::path program = state / "gpu";
  GpuMonitor monitor{kNumber, [this] {
                       return std::make_shared<GpuExecutor>(program, device::Gpu(), state / "");
                     }};
};

TEST_F(GpuMonitorTest, the_process_runs_only_while_the_gpu_is_in_use) {
  const std::shared_ptr<Executor> executor = monitor.executor();
  update_after(1);
  EXPECT_EQ(status().state, State::kWorking);
  const ProcessId pid = status().pid;
  run_slice();

  monitor.update(false, tasks, time);
  ASSERT_EQ(status().state, State::kIdle);
  EXPECT_EQ(status().faults, 0);
  EXPECT_EQ(run_slice(1, kCpu), 0) << "its unchecked slice is run again";
  siginfo_t end{};
  ASSERT_EQ(waitid(P_PID, pid, &end, WEXITED | WNOWAIT), 0);
  EXPECT_EQ(end.si_status, SIGKILL);
}

TEST_F(GpuMonitorTest, a_pass_releases_the_slices_that_came_before_the_check_began) {
  EXPECT_EQ(due(), std::nullopt);
  run_slice();
  EXPECT_EQ(due(), 1);
  const WorkItem check = begin_check();
  time += Seconds(0.01);
  run_slice();
  EXPECT_FALSE(slicer().can_commit());
  review(check);
  EXPECT_EQ(slicer().take_commits().size(), 1);
  EXPECT_TRUE(slicer().has_unverified(kNumber));
}

TEST_F(GpuMonitorTest, a_pass_counts_for_another_task_only_after_a_pass_on_its_own_job) {
  run_slice(2);
  review(begin_check(1));
  EXPECT_TRUE(slicer(2).has_unverified(kNumber));
  review(begin_check(2));
  run_slice(2);
  review(begin_check(1));
  EXPECT_EQ(slicer(2).take_commits().size(), 2);
}

TEST_F(GpuMonitorTest, the_tasks_take_turns_to_be_checked) {
  for (const TaskId expected : {1, 2, 1, 2}) {
    time += Seconds(2);
    run_slice(1);
    run_slice(2);
    EXPECT_EQ(due(), expected);
    review(begin_check(expected));
  }
}

TEST_F(GpuMonitorTest, a_pass_on_a_task_that_has_left_still_counts_for_the_others) {
  review(begin_check(1));
  run_slice(1);
  const WorkItem check = begin_check(2);
  tasks.erase(2);
  review(check);
  EXPECT_TRUE(slicer(1).can_commit());
}

TEST_F(GpuMonitorTest, a_check_that_could_not_be_done_neither_passes_nor_fails) {
  run_slice();
  for (const bool postponed : {true, false}) {
    WorkItem check = begin_check();
    EXPECT_EQ(due(), std::nullopt);
    check.postponed = postponed;
    if (!postponed) check.failure = protocol::Failure();
    review(check);
    EXPECT_FALSE(slicer().can_commit());
    EXPECT_EQ(status().state, State::kWorking);
    EXPECT_EQ(due(), 1);
  }
}

TEST_F(GpuMonitorTest, a_failed_check_stops_the_gpu_and_takes_back_even_its_released_slices) {
  for (const TaskId task : {1, 2}) {
    run_slice(task);
    run_slice(task, kCpu);
    review(begin_check(task));
    run_slice(task);
  }
  review(with_complaint(begin_check()));
  EXPECT_EQ(monitor.executor(), nullptr);
  EXPECT_EQ(status().state, State::kBackingOff);
  EXPECT_EQ(status().last_fault, "it fails a spot check: it misses a spike");
  for (const TaskId task : {1, 2}) {
    EXPECT_FALSE(slicer(task).can_commit());
    EXPECT_EQ(run_slice(task, kCpu), 0);
    EXPECT_EQ(run_slice(task, kCpu), 2) << "the CPU's slice stands";
  }
}

TEST_F(GpuMonitorTest, a_refuted_commit_does_the_same_to_the_gpu_whose_slice_it_was) {
  run_slice();
  review(begin_check());
  review(refuted_commit(kNumber + 1));
  EXPECT_EQ(status().state, State::kWorking);
  EXPECT_TRUE(slicer().can_commit());

  review(refuted_commit(kNumber));
  EXPECT_EQ(status().state, State::kBackingOff);
  EXPECT_EQ(status().last_fault, "it finds a signal that is not there");
  EXPECT_FALSE(slicer().can_commit());
  review(refuted_commit(kNumber));
  EXPECT_EQ(status().faults, 1) << "more of the same process's slices are no new fault";
}

TEST_F(GpuMonitorTest, a_crash_backs_off_and_loses_only_the_unchecked_slices) {
  run_slice();
  review(begin_check());
  run_slice();
  review(failed_slice({"it crashes"}));
  EXPECT_EQ(status().state, State::kBackingOff);
  EXPECT_EQ(slicer().take_commits().size(), 1);
  EXPECT_EQ(run_slice(1, kCpu), 1);
}

TEST_F(GpuMonitorTest, a_new_process_starts_when_each_longer_wait_is_over) {
  for (const double wait_s : {1, 4, 16}) {
    review(failed_slice({"it crashes"}));
    EXPECT_EQ(status().retry_in_s, wait_s);
    EXPECT_EQ(monitor.keeps_failing(), wait_s == 16);
    update_after(wait_s - 0.25);
    EXPECT_EQ(monitor.executor(), nullptr);
    update_after(0.25);
    EXPECT_EQ(status().state, State::kWorking);
    EXPECT_FALSE(monitor.keeps_failing());
  }
  EXPECT_EQ(status().faults, 3);
}

TEST_F(GpuMonitorTest, a_variants_fault_gets_a_new_process_without_a_wait) {
  const WorkItem item = failed_slice({"spike: tree is rejected", gpu::ErrorReply::Cause::kVariant});
  review(item);
  EXPECT_EQ(status().state, State::kIdle);
  update_after(0);
  EXPECT_EQ(status().state, State::kWorking);
  EXPECT_NE(monitor.executor(), item.executor);
  EXPECT_EQ(status().faults, 0);
}

TEST_F(GpuMonitorTest, a_job_that_the_device_cannot_run_is_no_fault_and_holds_up_no_other) {
  const std::shared_ptr<Executor> executor = monitor.executor();
  run_slice(1);
  run_slice(2);
  WorkItem check = begin_check(1);
  check.gpu_error = {"no kernel suits the device", gpu::ErrorReply::Cause::kUnsupportedJob};
  review(check);
  update_after(0);
  EXPECT_EQ(monitor.executor(), executor);
  EXPECT_EQ(status().faults, 0);
  EXPECT_EQ(monitor.why_unsupported(1), "GPU 3 cannot run this job: no kernel suits the device");
  EXPECT_EQ(monitor.why_unsupported(2), std::nullopt);
  EXPECT_EQ(run_slice(1, kCpu), 0) << "its unchecked slice is run again";
  EXPECT_EQ(due(), 2);
}

TEST_F(GpuMonitorTest, a_program_that_cannot_start_is_a_fault) {
  program = state / "absent";
  monitor.update(false, tasks, time);
  update_after(0);
  EXPECT_TRUE(monitor.is_backing_off());
  EXPECT_TRUE(status().last_fault.starts_with("cannot start"));
}

TEST_F(GpuMonitorTest, a_gpu_that_has_ever_been_wrong_needs_four_passes) {
  EXPECT_EQ(passes_until_a_slice_is_released(), 1);
  review(failed_slice({"it crashes"}));
  update_after(1);
  EXPECT_EQ(passes_until_a_slice_is_released(), 1) << "a crash is no wrong answer";

  review(with_complaint(begin_check()));
  update_after(4);
  EXPECT_EQ(passes_until_a_slice_is_released(), 4);
  monitor.update(false, tasks, time);
  update_after(86400);
  EXPECT_EQ(passes_until_a_slice_is_released(), 4);
}

TEST_F(GpuMonitorTest, outcomes_from_an_earlier_process_are_ignored) {
  const WorkItem late_pass = begin_check();
  const WorkItem late_complaint = with_complaint(begin_check());
  const WorkItem late_crash = failed_slice({"it has been killed"});
  monitor.update(false, tasks, time);
  update_after(0);
  run_slice();
  for (const WorkItem* item : {&late_pass, &late_complaint, &late_crash}) review(*item);
  EXPECT_EQ(status().state, State::kWorking);
  EXPECT_FALSE(slicer().has_passed_on(kNumber));
  EXPECT_EQ(due(), 1) << "the earlier process's check holds up no new one";
}

}  // namespace
}  // namespace ebbwork::dispatcher
