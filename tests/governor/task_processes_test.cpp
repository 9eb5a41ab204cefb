#include <gtest/gtest.h>

#include <thread>

#include "governor/task_processes.h"
#include "tests/support/scratch.h"

namespace ebbwork::governor {
namespace {

// This process stands for the client.
class TaskProcessesTest : public testing::Test {
protected:
  [[nodiscard]] ClientTask task_with(ProcessId pid, ProcessId client = this_process()) const {
    return {.id = "a",
            .pid = pid,
            .facts = std::make_shared<TaskFacts>(
                TaskFacts{.app = {}, .slot = slot / "", .client = client})};
  }

  static void await(const Child& child, Activity activity) {
    while (activities_of(child.pid()).front() != activity)
      std::this_thread::sleep_for(Seconds(0.001));
  }

  test::Scratch slot;
  Child in_slot{{"/bin/sleep", {"1000"}, slot / ""}};
  Child elsewhere{{"/bin/sleep", {"1000"}}};
};

TEST_F(TaskProcessesTest, a_process_that_only_has_the_right_number_is_not_taken) {
  TaskProcesses processes;
  EXPECT_FALSE(processes.find_main(task_with(elsewhere.pid())));
  EXPECT_FALSE(processes.find_main(task_with(in_slot.pid(), parent_process())));
  EXPECT_FALSE(processes.find_main(task_with(0)));
  ASSERT_TRUE(processes.find_main(task_with(in_slot.pid())));

  rules::ProcessStat stat =
      rules::read_stat("/proc", elsewhere.pid()).value_or(rules::ProcessStat());
  EXPECT_FALSE(processes.adopt(elsewhere.pid(), stat));
  // As if a child of the task had had that number a moment ago.
  stat.parent = in_slot.pid();
  --stat.start_ticks;
  EXPECT_FALSE(processes.adopt(elsewhere.pid(), stat));
}

TEST_F(TaskProcessesTest, a_task_goes_on_when_it_is_let_go) {
  {
    TaskProcesses processes;
    ASSERT_TRUE(processes.find_main(task_with(in_slot.pid())));
    processes.set_running(false, false);
    await(in_slot, Activity::kSuspended);
  }
  EXPECT_NE(activities_of(in_slot.pid()).front(), Activity::kSuspended);
}

TEST_F(TaskProcessesTest, a_child_that_its_parent_has_suspended_stays_so) {
  TaskProcesses processes;
  ASSERT_TRUE(processes.find_main(task_with(in_slot.pid())));
  rules::ProcessStat stat =
      rules::read_stat("/proc", elsewhere.pid()).value_or(rules::ProcessStat());
  stat.parent = in_slot.pid();
  ASSERT_TRUE(processes.adopt(elsewhere.pid(), stat));
  processes.set_running(false, false);
  processes.set_running(true, false);
  elsewhere.suspend();
  await(elsewhere, Activity::kSuspended);
  processes.set_running(false, false);
  processes.release();
  EXPECT_EQ(activities_of(elsewhere.pid()).front(), Activity::kSuspended);

  // If the parent then resumes it during a pause, it is suspended again.
  processes.set_running(false, true);
  elsewhere.resume();
  processes.set_running(false, false);
  await(elsewhere, Activity::kSuspended);
}

}  // namespace

}  // namespace ebbwork::governor
