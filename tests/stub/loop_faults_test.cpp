// Tasks that fail, and dispatchers that die, hang or are upgraded.

#include <csignal>

#include "loop_fixture.h"

namespace ebbwork::stub {
namespace {

class StubLoopFailure : public StubLoopTest {
protected:
  void fill_disk() { send(protocol::Failure::from(TransientError("the disk is full"))); }
};

TEST_F(StubLoopFailure, bad_input_fails_the_task_with_or_without_a_client) {
  for (const bool present : {true, false}) {
    client.is_present = present;
    client.standard_error.clear();
    start_task();
    send(protocol::Failure::from(InputError({"in", 3, "it is garbled"})));
    EXPECT_EQ(outcome, "finished with 2");
    EXPECT_EQ(client.standard_error, "in:3: it is garbled\n");
    EXPECT_FALSE(fs::exists("out.part"));
  }
}

TEST_F(StubLoopFailure, a_missing_input_is_bad_input) {
  launch();
  send(protocol::Welcome{{"absent"}, {"out"}});
  EXPECT_EQ(outcome, "finished with 2");
  EXPECT_EQ(times_noted("absent: cannot open"), 1);
}

TEST_F(StubLoopFailure, an_internal_error_fails_the_task) {
  start_task();
  send(protocol::Failure::from(Error("a slice went wrong")));
  EXPECT_EQ(outcome, "finished with 1");
}

TEST_F(StubLoopFailure, under_a_client_a_transient_one_is_retried_in_five_minutes) {
  start_task();
  send_checkpoint("state");
  fill_disk();
  EXPECT_EQ(outcome, "back in 300 s: the disk is full");
  EXPECT_TRUE(fs::exists("out.part"));
  dispatcher.read();
  EXPECT_TRUE(dispatcher.connection.closed());
}

TEST_F(StubLoopFailure, without_a_client_a_transient_one_says_whether_the_task_can_resume) {
  remove_client();
  start_task();
  fill_disk();
  EXPECT_EQ(outcome, "finished with 1");
  start_task();
  send_checkpoint("state");
  fill_disk();
  EXPECT_EQ(outcome, "finished with 1");
  EXPECT_EQ(client.standard_error, "the disk is full\nthe disk is full; run again to resume\n");
}

TEST_F(StubLoopFailure, the_stub_does_not_exit_until_its_slot_can_be_written) {
  start_task();
  make_folder("ebbwork.probe");
  int waits = 0;
  system.meanwhile = [&] {
    if (++waits == 5) fs::remove("ebbwork.probe");
  };
  fill_disk();
  EXPECT_EQ(waits, 5);
  EXPECT_EQ(outcome, "back in 300 s: the disk is full");
}

TEST_F(StubLoopFailure, orders_and_signals_are_obeyed_while_the_slot_cannot_be_written) {
  make_folder("ebbwork.probe");
  const auto outcome_after = [this](const std::function<void()>& event) {
    start_task();
    system.meanwhile = [&event, waits = 0]() mutable {
      if (++waits > 1) fs::remove("ebbwork.probe");
      event();
    };
    fill_disk();
    system.meanwhile = {};
    return outcome;
  };
  EXPECT_EQ(outcome_after([this] { client.current_order = Client::Order::kQuit; }), "quit");
  EXPECT_EQ(outcome_after([this] { client.current_order = Client::Order::kAbort; }), "aborted");
  EXPECT_EQ(outcome_after([this] { system.stop_signal = true; }), "quit");
}

TEST_F(StubLoopFailure, a_dispatcher_that_cannot_be_reached_fails_no_task) {
  system.refuses_connections = true;
  launch();
  EXPECT_EQ(outcome, "back in 300 s: cannot reach the dispatcher");
}

class StubLoopReconnection : public StubLoopTest {
protected:
  void lose_dispatchers(int count, double lifetime_s = 0) {
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(outcome, "running");
      run_for(lifetime_s);
      lose_dispatcher();
    }
  }

  void crash_dispatcher() {
    dispatcher.last_start.crash_event.signal(SIGSEGV);
    lose_dispatcher();
  }

  [[nodiscard]] bool isolated() const { return system.sockets.back() != system.sockets.front(); }
};

TEST_F(StubLoopReconnection, the_task_resumes_from_its_checkpoint_with_its_current_grant) {
  start_task();
  send_checkpoint("state");
  client.init_data.grant.cpus = 3;
  run_for(1);
  lose_dispatcher();
  EXPECT_EQ(dispatcher.take<protocol::Hello>().size(), 1);
  const protocol::Start start = welcome();
  EXPECT_EQ(text_of(start.checkpoints.at(0)), "state");
  EXPECT_EQ(start.grant.cpus, 3);
  EXPECT_EQ(client.standard_error, "the dispatcher has stopped; starting another\n");
}

TEST_F(StubLoopReconnection, cpu_time_is_summed_over_runs_and_dispatchers) {
  client.init_data.earlier_cpu_s = 100;
  start_task();
  send(protocol::Progress{0.1, 4});
  send(protocol::Progress{0.2, 10});
  EXPECT_EQ(next_report().cpu_s, 110);
  lose_dispatcher();
  welcome();
  send(protocol::Progress{0.3, 5});
  EXPECT_EQ(next_report().cpu_s, 115);
}

TEST_F(StubLoopReconnection, a_checkpoint_that_was_never_answered_is_asked_for_again) {
  client.init_data.checkpoint_interval = Seconds(1);
  start_task();
  send(protocol::Progress{0.1, 1});
  run_for(2);
  EXPECT_EQ(checkpoint_requests(), 1);
  lose_dispatcher();
  welcome();
  EXPECT_EQ(checkpoint_requests(), 1);
}

TEST_F(StubLoopReconnection, five_losses_isolate_the_task_in_this_run_and_the_next) {
  launch();
  lose_dispatchers(4);
  EXPECT_FALSE(isolated());
  lose_dispatchers(1);
  EXPECT_TRUE(isolated());
  lose_dispatchers(1);
  EXPECT_EQ(times_noted("a dispatcher of its own"), 1);
  launch();
  EXPECT_TRUE(isolated());
}

TEST_F(StubLoopReconnection, slows_down_and_gives_up_for_a_while_after_ten_losses) {
  launch();
  lose_dispatchers(10);
  EXPECT_TRUE(outcome.starts_with("back in 300 s: the dispatcher keeps stopping")) << outcome;
  ASSERT_EQ(system.sleeps.size(), 9);
  EXPECT_EQ(system.sleeps.front(), Seconds(0));
  EXPECT_EQ(system.sleeps[1], Seconds(0.1));
  EXPECT_EQ(system.sleeps.back(), Seconds(0.5));
}

TEST_F(StubLoopReconnection, only_getting_further_than_before_clears_the_losses) {
  launch();
  lose_dispatchers(4);
  welcome();
  send(protocol::Progress{0.5, 1});
  lose_dispatchers(4);
  EXPECT_FALSE(isolated());
  welcome();
  send(protocol::Progress{0.4, 1});
  send(protocol::Progress{0.5, 2});
  lose_dispatchers(1);
  EXPECT_TRUE(isolated());
}

TEST_F(StubLoopReconnection, a_suspended_task_counts_only_dispatchers_that_die_at_once) {
  launch();
  order(Client::Order::kSuspend);
  lose_dispatchers(12, 1.5);
  EXPECT_FALSE(isolated());
  lose_dispatchers(5, 0.5);
  EXPECT_TRUE(isolated());
}

TEST_F(StubLoopReconnection, a_task_that_rules_have_stopped_counts_no_losses) {
  launch();
  for (int i = 0; i < 12; ++i) {
    welcome();
    send(protocol::LimitState{Degree::kStopped, "my.rules:1: pause()"});
    lose_dispatchers(1, 1.5);
  }
  EXPECT_FALSE(isolated());
}

TEST_F(StubLoopReconnection, losses_count_again_under_a_dispatcher_that_has_not_stopped_the_task) {
  start_task();
  send(protocol::LimitState{Degree::kStopped, "my.rules:1: pause()"});
  lose_dispatchers(1, 1.5);
  // The rule has ended meanwhile, and a dispatcher says nothing of a task that it lets run.
  lose_dispatchers(5, 1.5);
  EXPECT_TRUE(isolated());
}

TEST_F(StubLoopReconnection, a_crash_isolates_the_task_and_the_third_fails_it) {
  launch();
  for (int crashes = 0; crashes < 3; ++crashes) {
    ASSERT_EQ(outcome, "running");
    EXPECT_EQ(isolated(), crashes > 0);
    welcome();
    send(protocol::Progress{0.1 * (crashes + 1), 1});
    crash_dispatcher();
  }
  EXPECT_EQ(outcome, "finished with 1");
  EXPECT_EQ(times_noted("the task crashed its dispatcher (Segmentation fault)"), 3);
  EXPECT_EQ(times_noted("does so every time"), 1);
}

TEST_F(StubLoopReconnection, after_an_upgrade_the_client_is_asked_for_a_new_stub) {
  start_task();
  system.install("second build");
  lose_dispatcher();
  EXPECT_EQ(outcome, "back in 1 s: restarting, as ebbwork has been upgraded");
  EXPECT_EQ(system.sockets.size(), 1);
}

TEST_F(StubLoopReconnection, without_a_client_the_stub_tries_the_upgraded_dispatcher) {
  remove_client();
  start_task();
  system.install("second build");
  lose_dispatcher();
  EXPECT_EQ(outcome, "running");
  EXPECT_NE(system.sockets.at(1), system.sockets.at(0));
}

class StubLoopWatchdog : public StubLoopTest {
protected:
  StubLoopWatchdog() {
    answers_pings = false;
    system.dispatcher_process.stop();
  }
};

TEST_F(StubLoopWatchdog, kills_a_frozen_dispatcher_after_ten_seconds) {
  remove_client();
  start_task();
  run_for(9.5);
  EXPECT_EQ(client.standard_error, "");
  run_for(1);
  ASSERT_EQ(client.standard_error, "the dispatcher does not answer; ending it\n");
  EXPECT_TRUE(system.dispatcher_process.was_killed());
}

TEST_F(StubLoopWatchdog, rests_while_the_task_is_suspended) {
  start_task();
  order(Client::Order::kSuspend);
  run_for(30);
  EXPECT_TRUE(dispatcher.take<protocol::Ping>().empty());
  EXPECT_EQ(client.standard_error, "");
}

}  // namespace
}  // namespace ebbwork::stub
