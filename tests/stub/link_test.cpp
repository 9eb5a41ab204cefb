#include "stub/link.h"

#include <gtest/gtest.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "tests/support/listening_child.h"
#include "tests/support/remote_end.h"

namespace ebbwork::stub {
namespace {

// The watchdog kills the process at the other end, which is always the fixture's own child.
class LinkTest : public testing::Test {
protected:
  using Activity = test::ListeningChild::Activity;

  explicit LinkTest(Activity activity = Activity::kAsleep) : child(activity) {
    auto [stubs_end, dispatchers_end] = child.connect();
    link = Link(protocol::Connection(std::move(stubs_end)), time);
    dispatcher = test::RemoteEnd(std::move(dispatchers_end));
  }

  // The number of the look that killed the dispatcher, or 0 if none did.
  int look(int times, Seconds apart = Seconds(1)) {
    for (int number = 1; number <= times; ++number) {
      time += apart;
      EXPECT_FALSE(link.next_message());
      if (link.watch(time)) return number;
    }
    return 0;
  }

  test::ListeningChild child;
  Instant time;
  Link link;
  test::RemoteEnd dispatcher;
};

TEST_F(LinkTest, pings_once_after_two_quiet_looks) {
  look(1);
  EXPECT_EQ(dispatcher.take<protocol::Ping>().size(), 0);
  look(1);
  EXPECT_EQ(dispatcher.take<protocol::Ping>().size(), 1);
  look(5);
  EXPECT_EQ(dispatcher.take<protocol::Ping>().size(), 0);
}

TEST_F(LinkTest, kills_a_dispatcher_that_sleeps_through_its_ping_at_the_tenth_look) {
  child.await_sleep();
  ASSERT_EQ(look(20), 10);
  EXPECT_TRUE(child.was_killed());
}

TEST_F(LinkTest, an_answer_starts_the_count_again) {
  child.stop();
  EXPECT_EQ(look(9), 0);
  dispatcher.send(protocol::Ping{});
  EXPECT_EQ(look(20), 10);
}

TEST_F(LinkTest, hours_for_which_the_machine_slept_count_as_one_look) {
  child.stop();
  EXPECT_EQ(look(1, std::chrono::hours(9)), 0);
  EXPECT_EQ(look(100, Seconds(0)), 0) << "the looks that it missed are not made up for";
  EXPECT_EQ(look(20, std::chrono::hours(9)), 9);
}

TEST_F(LinkTest, calls_within_a_second_count_as_one_look) {
  child.stop();
  EXPECT_EQ(look(100, Seconds(0.25)), 40);
}

TEST_F(LinkTest, a_dispatcher_that_has_hung_up_is_not_killed) {
  child.stop();
  dispatcher = test::RemoteEnd();
  EXPECT_EQ(look(20), 0);
  EXPECT_TRUE(link.closed());
  EXPECT_EQ(link.crash_event().take(), 0);
}

TEST_F(LinkTest, a_dispatcher_that_a_debugger_has_stopped_is_left_alone) {
  const pid_t pid = child.pid();
  if (ptrace(PTRACE_ATTACH, pid, nullptr, nullptr) != 0) GTEST_SKIP() << "ptrace is not allowed";
  ASSERT_EQ(waitpid(pid, nullptr, 0), pid);
  EXPECT_EQ(look(200), 0);
}

class BusyLinkTest : public LinkTest {
protected:
  BusyLinkTest() : LinkTest(Activity::kBusy) {}
};

TEST_F(BusyLinkTest, a_dispatcher_that_may_be_short_of_a_core_gets_two_minutes) {
  EXPECT_EQ(look(200), 130);
}

}  // namespace
}  // namespace ebbwork::stub
