// A task's ordinary life: its start, grant, checkpoints and end.

#include "loop_fixture.h"
#include "src/base/version.h"

namespace ebbwork::stub {
namespace {

using StubLoopStart = StubLoopTest;

TEST_F(StubLoopStart, greets_and_then_hands_over_the_grant_and_the_files) {
  arguments.app = "counting";
  arguments.options = {{"key", "value"}};
  launch();
  const auto hello = dispatcher.take_one<protocol::Hello>();
  EXPECT_EQ(hello.app, "counting");
  EXPECT_EQ(hello.options.at("key"), "value");
  run_for(1);
  dispatcher.read();
  EXPECT_TRUE(dispatcher.messages.empty()) << "nothing more is said before the welcome";

  const protocol::Start start = welcome();
  EXPECT_EQ(start.task, "task_1");
  EXPECT_EQ(start.grant, (protocol::Grant{2, kMemoryBytes}));
  EXPECT_TRUE(start.checkpoints.empty());

  EXPECT_EQ(text_of(read_all(*dispatcher.last_start.inputs.at(0), "in")), "the input");
  write_at(*dispatcher.last_start.outputs.at(0), "out", 0, bytes_of("so far"));
  EXPECT_EQ(contents("out.part"), "so far");
}

TEST_F(StubLoopStart, the_command_line_can_lower_the_clients_grant_but_not_raise_it) {
  arguments.threads = 1;
  EXPECT_EQ(start_task().grant.cpus, 1);
  arguments.threads = 8;
  EXPECT_EQ(start_task().grant.cpus, 2);
  remove_client();
  EXPECT_EQ(start_task().grant.cpus, 8);
}

TEST_F(StubLoopStart, waits_until_the_last_runs_dispatcher_lets_go_of_the_output) {
  remove_client();
  Fd held = open_or_create("out.part");
  lock(held);
  launch();
  send(protocol::Welcome{{"in"}, {"out"}});
  run_for(5);
  EXPECT_TRUE(dispatcher.take<protocol::Start>().empty());
  EXPECT_EQ(times_noted("waiting for the dispatcher to let go"), 1);
  held = Fd();
  run_for(0.1);
  EXPECT_EQ(dispatcher.take<protocol::Start>().size(), 1);
}

TEST_F(StubLoopStart, goes_on_with_a_copy_of_an_output_that_is_held_for_ten_seconds) {
  test::write_text("out.part", "kept");
  const Fd held = open_or_create("out.part");
  lock(held);
  launch();
  send(protocol::Welcome{{"in"}, {"out"}});
  run_for(9.5);
  EXPECT_TRUE(dispatcher.take<protocol::Start>().empty());
  run_for(1);
  EXPECT_EQ(dispatcher.take<protocol::Start>().size(), 1);
  write_at(held, "out", 0, bytes_of("late"));
  EXPECT_EQ(contents("out.part"), "kept");
}

using StubLoopGrant = StubLoopTest;

TEST_F(StubLoopGrant, a_suspension_takes_back_all_but_the_memory_until_it_ends) {
  client.init_data.grant.gpus = {{"ATI", 0, 0, 0.5}};
  const protocol::Grant whole = start_task().grant;
  order(Client::Order::kSuspend);
  run_for(5);
  EXPECT_EQ(dispatcher.take_one<protocol::Grant>(), (protocol::Grant{0, kMemoryBytes}));
  order(Client::Order::kRun);
  EXPECT_EQ(dispatcher.take_one<protocol::Grant>(), whole);
}

TEST_F(StubLoopGrant, a_task_that_is_suspended_before_it_starts_has_no_cpus) {
  launch();
  order(Client::Order::kSuspend);
  EXPECT_TRUE(welcome().grant.suspended());
  EXPECT_TRUE(dispatcher.take<protocol::Grant>().empty());
}

TEST_F(StubLoopGrant, a_change_is_passed_on_once) {
  start_task();
  client.init_data.grant.cpus = 3.5;
  run_for(5);
  EXPECT_EQ(dispatcher.take_one<protocol::Grant>().cpus, 3.5);
}

TEST_F(StubLoopGrant, ctrl_z_takes_the_grant_back_before_the_stub_stops) {
  remove_client();
  start_task();
  std::vector<protocol::Grant> before_stopping;
  system.meanwhile = [&] { before_stopping = dispatcher.take<protocol::Grant>(); };
  system.pause_signal = true;
  run_for(0);
  EXPECT_EQ(before_stopping, std::vector{protocol::Grant{}});
  EXPECT_EQ(dispatcher.take_one<protocol::Grant>().cpus, 1);
}

using StubLoopCheckpoints = StubLoopTest;

TEST_F(StubLoopCheckpoints, are_asked_for_once_in_each_interval) {
  start_task();
  for (const double cpu_s : {10, 20}) {
    send(protocol::Progress{0.1, cpu_s});
    run_for(59.5);
    EXPECT_EQ(checkpoint_requests(), 0);
    run_for(1);
    EXPECT_EQ(checkpoint_requests(), 1);
    run_for(3);
    EXPECT_EQ(checkpoint_requests(), 0) << "the first has yet to be answered";
    send_checkpoint("state");
  }
}

TEST_F(StubLoopCheckpoints, the_stub_wakes_for_one_when_nothing_else_is_due) {
  remove_client();
  client.init_data.checkpoint_interval = Seconds(0.25);
  start_task();
  send(protocol::Progress{0.1, 1});
  run_for(0.3);
  EXPECT_EQ(checkpoint_requests(), 1);
}

TEST_F(StubLoopCheckpoints, an_idle_task_asks_for_none) {
  client.init_data.checkpoint_interval = Seconds(2);
  client.init_data.earlier_cpu_s = 100;
  start_task();
  run_for(10);
  EXPECT_EQ(checkpoint_requests(), 0);
  send(protocol::Progress{0.1, 1});
  EXPECT_EQ(checkpoint_requests(), 1);
  send_checkpoint("state");
  run_for(10);
  EXPECT_EQ(checkpoint_requests(), 0);
}

TEST_F(StubLoopCheckpoints, the_client_learns_of_one_only_when_it_is_saved) {
  start_task();
  send(protocol::Progress{0.25, 7});
  send_checkpoint("");
  EXPECT_EQ(next_report().checkpoint_cpu_s, 0);
  EXPECT_EQ(client.last.fraction, 0.25);
  EXPECT_EQ(contents("ebbwork.checkpoint"), "(no file)");
  send_checkpoint("state");
  EXPECT_EQ(next_report().checkpoint_cpu_s, 7);
  EXPECT_EQ(contents("ebbwork.checkpoint"), "state");
}

TEST_F(StubLoopCheckpoints, the_next_run_gets_the_last_two) {
  start_task();
  for (const char* text : {"first", "second", "third"}) send_checkpoint(text);
  const protocol::Start start = start_task();
  ASSERT_EQ(start.checkpoints.size(), 2);
  EXPECT_EQ(text_of(start.checkpoints[0]), "third");
  EXPECT_EQ(text_of(start.checkpoints[1]), "second");
}

TEST_F(StubLoopCheckpoints, one_that_cannot_be_saved_is_noted_once_and_tried_again) {
  client.init_data.checkpoint_interval = Seconds(2);
  start_task();
  // Not even root can rename a file over a folder that has something in it.
  make_folder("ebbwork.checkpoint/obstacle");
  make_folder("ebbwork.checkpoint.old/obstacle");
  send(protocol::Progress{0.1, 7});
  for (int i = 0; i < 3; ++i) {
    run_for(2.1);
    ASSERT_EQ(checkpoint_requests(), 1);
    send_checkpoint("state");
  }
  EXPECT_EQ(outcome, "running");
  EXPECT_EQ(times_noted("; going on"), 1);
  EXPECT_EQ(next_report().checkpoint_cpu_s, 0);

  fs::remove_all("ebbwork.checkpoint");
  send_checkpoint("state");
  EXPECT_EQ(next_report().checkpoint_cpu_s, 7);
}

using StubLoopQuit = StubLoopTest;

TEST_F(StubLoopQuit, stops_the_work_and_saves_a_last_checkpoint) {
  start_task();
  order(Client::Order::kQuit);
  EXPECT_TRUE(dispatcher.take_one<protocol::Grant>().suspended());
  run_for(1);
  EXPECT_EQ(checkpoint_requests(), 1);
  send(protocol::Progress{0.5, 9});
  EXPECT_EQ(outcome, "running");
  send_checkpoint("last");
  EXPECT_EQ(outcome, "quit");
  EXPECT_EQ(contents("ebbwork.checkpoint"), "last");
  EXPECT_EQ(client.last.checkpoint_cpu_s, 9);
  EXPECT_EQ(client.standard_error, "");
}

TEST_F(StubLoopQuit, waits_five_seconds_for_it_however_often_it_is_told) {
  remove_client();
  start_task();
  send_checkpoint("earlier");
  run_for(0.5);
  const Instant told = system.time;
  for (int i = 0; i < 3; ++i) {
    system.stop_signal = true;
    run_for(2);
  }
  EXPECT_EQ(outcome, "quit");
  EXPECT_EQ(system.time - told, Seconds(5));
  EXPECT_EQ(times_noted("no new checkpoint came in time"), 1);
  EXPECT_EQ(contents("ebbwork.checkpoint"), "earlier");
}

TEST_F(StubLoopQuit, is_at_once_before_the_task_has_started) {
  launch();
  order(Client::Order::kQuit);
  EXPECT_EQ(outcome, "quit");
  EXPECT_EQ(checkpoint_requests(), 0);
}

TEST_F(StubLoopQuit, starts_no_new_dispatcher_for_the_last_checkpoint) {
  start_task();
  order(Client::Order::kQuit);
  lose_dispatcher();
  EXPECT_EQ(outcome, "quit");
  EXPECT_EQ(system.sockets.size(), 1);
}

TEST_F(StubLoopQuit, an_abort_waits_for_no_checkpoint) {
  start_task();
  order(Client::Order::kAbort);
  EXPECT_EQ(outcome, "aborted");
  EXPECT_EQ(checkpoint_requests(), 0);
}

using StubLoopResult = StubLoopTest;

TEST_F(StubLoopResult, gets_its_name_when_it_is_complete_and_the_checkpoints_go) {
  start_task();
  write_at(*dispatcher.last_start.outputs.at(0), "out", 0, bytes_of("the result"));
  send_checkpoint("first");
  send_checkpoint("second");
  send(protocol::Progress{0.9, 12, 0, {{.number = 1, .busy_s = 3, .name = "a card"}}});
  send(protocol::Notice{"a remark"});
  EXPECT_EQ(contents("out"), "(no file)");
  send(protocol::Done{"a CPU with AVX2", {"found nothing"}});
  EXPECT_EQ(outcome, "finished with 0");
  EXPECT_EQ(contents("out"), "the result");
  for (const char* gone : {"out.part", "ebbwork.checkpoint", "ebbwork.checkpoint.old"}) {
    EXPECT_FALSE(fs::exists(gone)) << gone;
  }
  EXPECT_EQ(client.last.fraction, 1);
  EXPECT_EQ(client.last.cpu_s, 12);
  EXPECT_EQ(
      client.standard_error,
      fmt::format("a remark\nebbwork {} on a CPU with AVX2\nGPU 1, a card, worked for 3.00 s\n"
                  "found nothing\nthe task took 12.00 s of CPU time, in boinc-ebbwork\n",
                  version()));
}

TEST_F(StubLoopResult, goes_where_the_clients_link_points) {
  make_folder("project");
  test::write_text("out", "<soft_link>project/result_0</soft_link>\n");
  start_task();
  write_at(*dispatcher.last_start.outputs.at(0), "out", 0, bytes_of("the result"));
  send(protocol::Done{});
  EXPECT_EQ(contents("project/result_0"), "the result");
}

TEST_F(StubLoopResult, is_delivered_even_while_the_stub_is_quitting) {
  start_task();
  order(Client::Order::kQuit);
  send(protocol::Done{});
  EXPECT_EQ(outcome, "finished with 0");
}

TEST_F(StubLoopResult, is_not_believed_before_the_task_has_started) {
  launch();
  send(protocol::Done{});
  EXPECT_EQ(outcome, "running");
}

TEST_F(StubLoopResult, a_finished_task_that_the_client_starts_again_does_no_work) {
  start_task();
  send(protocol::Done{});
  launch();
  EXPECT_EQ(outcome, "finished with 0");
  EXPECT_EQ(system.sockets.size(), 1);

  remove_client();
  launch();
  EXPECT_EQ(outcome, "running") << "a person who starts it again wants it done again";
}

}  // namespace
}  // namespace ebbwork::stub
