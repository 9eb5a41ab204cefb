// What the stub does when rules or a failing GPU hold its task back.

#include "loop_fixture.h"

namespace ebbwork::stub {
namespace {

class StubLoopLimits : public StubLoopTest {
protected:
  static constexpr const char* kRule = "my.rules:1: pause()";

  void starve() { send(protocol::LimitState{Degree::kStarved, kRule, 600, 45}); }
  void strand() { send(protocol::LimitState{Degree::kStranded, "GPU 0 has failed", 300}); }
};

TEST_F(StubLoopLimits, a_starved_task_saves_a_checkpoint_and_hands_its_grant_back) {
  start_task();
  send(protocol::Progress{0.5, 9});
  starve();
  EXPECT_EQ(checkpoint_requests(), 1);
  EXPECT_EQ(outcome, "running");
  send_checkpoint("state");
  EXPECT_EQ(outcome, "back in 600 s: paused by my.rules:1: pause()");
  EXPECT_EQ(contents("ebbwork.checkpoint"), "state");
  EXPECT_EQ(client.last.checkpoint_cpu_s, 0) << "the client is to forget the time spent waiting";

  EXPECT_EQ(start_task().waited_s, 45);
  EXPECT_EQ(next_report().cpu_s, 9);
}

TEST_F(StubLoopLimits, the_project_never_reads_the_volunteers_rules) {
  start_task();
  for (const Degree degree : {Degree::kSlowed, Degree::kStopped, Degree::kNone}) {
    send(protocol::LimitState{degree, kRule});
  }
  EXPECT_EQ(outcome, "running");
  starve();
  send_checkpoint("state");
  EXPECT_NE(outcome.find(kRule), std::string::npos);
  EXPECT_EQ(client.standard_error, "");
}

TEST_F(StubLoopLimits, without_a_client_the_task_waits_and_says_why) {
  remove_client();
  start_task();
  send(protocol::LimitState{Degree::kStopped, kRule});
  starve();
  run_for(10);
  EXPECT_EQ(outcome, "running");
  send(protocol::LimitState{Degree::kSlowed});
  send(protocol::LimitState{Degree::kNone});
  EXPECT_EQ(client.standard_error, "waiting: my.rules:1: pause()\ngoing on\n");
}

TEST_F(StubLoopLimits, a_stranded_task_hands_its_grant_back_and_names_the_gpus_fault) {
  start_task();
  strand();
  send_checkpoint("state");
  EXPECT_EQ(outcome, "back in 300 s: GPU 0 has failed");
  EXPECT_EQ(client.standard_error, "GPU 0 has failed\n");
}

TEST_F(StubLoopLimits, without_a_client_a_stranded_task_exits_to_be_resumed) {
  remove_client();
  start_task();
  strand();
  send_checkpoint("state");
  EXPECT_EQ(outcome, "finished with 1");
  EXPECT_EQ(client.standard_error, "GPU 0 has failed; run again later to resume\n");
  EXPECT_TRUE(fs::exists("out.part"));
}

TEST_F(StubLoopLimits, a_task_that_is_about_to_exit_does_not_say_that_it_goes_on) {
  remove_client();
  start_task();
  strand();
  send(protocol::LimitState{Degree::kNone});
  send_checkpoint("state");
  EXPECT_EQ(client.standard_error, "GPU 0 has failed; run again later to resume\n");
}

TEST_F(StubLoopLimits, a_quit_that_came_first_stays_a_quit) {
  start_task();
  order(Client::Order::kQuit);
  starve();
  send_checkpoint("state");
  EXPECT_EQ(outcome, "quit");
}

TEST_F(StubLoopLimits, a_slowed_task_hides_late_checkpoints_and_restarts_before_its_time_limit) {
  start_task();
  send(protocol::LimitState{Degree::kSlowed});
  run_for(10);
  send(protocol::Progress{0.1, 1});
  send_checkpoint("announced");
  run_for(25);
  send(protocol::Progress{0.2, 2});
  send_checkpoint("after a quarter of the limit");
  // It restarts when 40% of the 110 s that were left at the first checkpoint have passed.
  run_for(18.5);
  EXPECT_EQ(checkpoint_requests(), 0);
  run_for(1);
  EXPECT_EQ(checkpoint_requests(), 1);
  send_checkpoint("last");
  EXPECT_TRUE(outcome.starts_with("back in 0 s: restarting")) << outcome;
  EXPECT_EQ(client.last.checkpoint_cpu_s, 1);

  client.init_data.earlier_cpu_s = 1;
  EXPECT_EQ(text_of(start_task().checkpoints.at(0)), "last");
  EXPECT_EQ(next_report().cpu_s, 2) << "the CPU time up to the hidden checkpoint still counts";
}

TEST_F(StubLoopLimits, time_spent_suspended_brings_no_restart_nearer) {
  start_task();
  send(protocol::LimitState{Degree::kSlowed});
  order(Client::Order::kSuspend);
  run_for(60);
  order(Client::Order::kRun);
  run_for(1);
  EXPECT_EQ(outcome, "running");
  EXPECT_EQ(checkpoint_requests(), 0);
}

TEST_F(StubLoopLimits, a_task_that_rules_never_held_back_is_left_to_its_time_limit) {
  start_task();
  send(protocol::LimitState{Degree::kNone});
  run_for(130);
  EXPECT_EQ(outcome, "running");
}

TEST_F(StubLoopLimits, after_fifty_exits_a_checkpoint_is_announced_at_the_start) {
  client.init_data.earlier_cpu_s = 1234;
  for (int exits = 0; exits < 52; ++exits) {
    launch();
    ASSERT_EQ(client.delivered.size(), exits < 50 ? 0 : 1) << exits;
    starve();
    ASSERT_TRUE(outcome.starts_with("back in 600 s")) << outcome;
  }
  const double announced_s = client.delivered.at(0).checkpoint_cpu_s;
  EXPECT_NE(fmt::format("{:e}", announced_s), fmt::format("{:e}", 1234.0))
      << "the client sees only these digits";
  EXPECT_NEAR(announced_s, 1234, 0.1);
}

}  // namespace
}  // namespace ebbwork::stub
