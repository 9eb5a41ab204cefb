// A stub that keeps to the protocol.

#include "peer_fixture.h"
#include "tests/support/listening_child.h"

namespace ebbwork::dispatcher {
namespace {

TEST_F(PeerTest, carries_a_task_from_the_greeting_to_its_result) {
  EXPECT_FALSE(peer->is_stub());
  send(protocol::Hello{"counting", {}});
  const auto welcome = stub.take_one<protocol::Welcome>();
  EXPECT_EQ(welcome.inputs, std::vector<std::string>{"in"});
  EXPECT_EQ(welcome.outputs, std::vector<std::string>{"out"});
  EXPECT_TRUE(peer->is_stub());
  EXPECT_EQ(peer->task(), nullptr);

  send_start({"task_1", {1.5}, {}, 0, "/bin/gpu"});
  EXPECT_EQ(peer->grant().cpus, 1.5);
  EXPECT_EQ(peer->gpu_program(), "/bin/gpu");
  do_work_items(100);
  EXPECT_EQ(files.output(), "[abcdefghij]10");
  stub.read();
  ASSERT_FALSE(stub.messages.empty());
  EXPECT_TRUE(std::holds_alternative<protocol::Done>(stub.messages.back()));
  const protocol::Progress last = stub.take<protocol::Progress>().back();
  EXPECT_EQ(last.fraction, 1);
  EXPECT_EQ(last.cpu_s, 21) << "opening, and ten slices with their commits";

  send(protocol::Grant{2});
  EXPECT_TRUE(peer->grant().suspended()) << "an ended task adds nothing to the pool";
  EXPECT_EQ(peer->task(), nullptr);
  EXPECT_FALSE(peer->gone());
}

TEST_F(PeerTest, options_decide_which_files_the_welcome_names) {
  send(protocol::Hello{"gpu-counting", {{"extra", "more"}}});
  EXPECT_EQ(stub.take_one<protocol::Welcome>().inputs, (std::vector<std::string>{"in", "more"}));
  send_start({"task_1", {1}, {}}, 2);
  EXPECT_NE(peer->task(), nullptr);
}

TEST_F(PeerTest, a_task_that_fails_tells_its_stub_why) {
  write_atomically(files.input_path(), bytes_of("ab!"));
  start_task();
  do_work_items(100);
  EXPECT_EQ(stub.take_one<protocol::Failure>().diagnostic.cause, "a slice went wrong");
  EXPECT_EQ(peer->task(), nullptr);
}

TEST_F(PeerTest, answers_a_ping_at_any_stage) {
  send(protocol::Ping{});
  start_task();
  send(protocol::Ping{});
  EXPECT_EQ(stub.take<protocol::Ping>().size(), 2);
}

TEST_F(PeerTest, a_checkpoint_is_empty_until_the_job_is_open) {
  start_task();
  send(protocol::SaveCheckpoint{});
  EXPECT_TRUE(stub.take_one<protocol::Checkpoint>().bytes.empty());
}

TEST_F(PeerTest, a_checkpoint_follows_its_progress_and_resumes_on_another_connection) {
  start_task();
  do_work_items(9);
  stub.take<protocol::Progress>();
  send(protocol::SaveCheckpoint{});
  stub.read();
  ASSERT_EQ(stub.messages.size(), 2);
  EXPECT_EQ(std::get<protocol::Progress>(stub.messages[0]).cpu_s, 9);
  const Bytes checkpoint = stub.take_one<protocol::Checkpoint>().bytes;

  connect();
  start_task({"task_1", {1}, {checkpoint}});
  do_work_items(100);
  EXPECT_EQ(stub.take<protocol::Progress>().back().cpu_slices, 6);
  EXPECT_EQ(files.output(), "[abcdefghij]10");
}

TEST_F(PeerTest, progress_goes_out_five_times_a_second_at_most_and_only_after_work) {
  start_task();
  EXPECT_TRUE(stub.take<protocol::Progress>().empty());
  do_work_items(5);
  EXPECT_EQ(stub.take_one<protocol::Progress>().cpu_s, 1);
  time += Seconds(0.19);
  serve();
  EXPECT_TRUE(stub.take<protocol::Progress>().empty());
  time += Seconds(0.02);
  serve();
  EXPECT_EQ(stub.take_one<protocol::Progress>().fraction, 0.2);
  time += Seconds(10);
  serve();
  EXPECT_TRUE(stub.take<protocol::Progress>().empty());
}

TEST_F(PeerTest, the_status_gives_the_pace_without_the_time_spent_suspended_or_stopped) {
  const auto advance_a_step = [this] {
    do_work_items(2);
    time += Seconds(1);
    serve();
  };
  start_task({"two\nlines", {1}, {}});
  do_work_items(1);
  for (int i = 0; i < 3; ++i) advance_a_step();
  send(protocol::Grant{0});
  time += Seconds(100);
  send(protocol::Grant{1});
  peer->set_limit_state({protocol::LimitState::Degree::kStopped}, time);
  time += Seconds(100);
  peer->set_limit_state({}, time);
  const protocol::TaskStatus status = peer->status();
  EXPECT_NEAR(status.fraction_per_s, 0.1, 1e-9);
  EXPECT_EQ(status.app, "counting");
  EXPECT_EQ(status.name.find('\n'), std::string::npos);
}

TEST_F(PeerTest, a_limit_state_is_sent_only_to_a_task_and_only_when_it_is_new) {
  const protocol::LimitState paused{protocol::LimitState::Degree::kStopped, "a.rules:1"};
  const protocol::LimitState by_another{protocol::LimitState::Degree::kStopped, "a.rules:2"};
  const protocol::LimitState none;
  peer->set_limit_state(by_another, time);
  start_task();
  for (const auto& limit_state : {none, paused, paused, by_another, none, none}) {
    peer->set_limit_state(limit_state, time);
  }
  EXPECT_EQ(stub.take<protocol::LimitState>(), (std::vector{paused, by_another, none}));
}

TEST_F(PeerTest, nothing_piles_up_for_a_stub_that_does_not_read) {
  start_task();
  for (int pings = 0; !peer->awaits_more(); ++pings) {
    ASSERT_LT(pings, 1000);
    send(protocol::Ping{});
  }
  for (int i = 0; i < 10; ++i) {
    time += Seconds(1);
    do_work_items(1);
    send(protocol::Ping{});
    send(protocol::SaveCheckpoint{});
    peer->set_limit_state({protocol::LimitState::Degree::kStopped, std::to_string(i)}, time);
  }
  stub.take<protocol::Ping>();
  serve();
  EXPECT_FALSE(peer->awaits_more());
  EXPECT_EQ(stub.take<protocol::Ping>().size(), 1) << "the one that did not fit";
  EXPECT_EQ(stub.take_one<protocol::Progress>().cpu_s, 10);
  EXPECT_EQ(stub.take<protocol::Checkpoint>().size(), 1);
  EXPECT_TRUE(stub.messages.empty());

  peer->set_limit_state({protocol::LimitState::Degree::kStopped, "9"}, time);
  EXPECT_EQ(stub.take_one<protocol::LimitState>().rule, "9") << "it has yet to hear of that";
}

TEST_F(PeerTest, a_stopped_stubs_grant_is_withheld_until_it_speaks) {
  const test::ListeningChild process;
  connect(process.connect());
  start_task({"task_1", {2, 1 << 30}, {}});
  const auto work = [this] {
    time += Seconds(1);
    do_work_items(1);
  };
  work();
  work();
  EXPECT_EQ(peer->grant().cpus, 2) << "it is only slow to read";
  process.stop();
  work();
  EXPECT_EQ(peer->grant(), (protocol::Grant{0, 1 << 30}));
  send(protocol::Ping{});
  EXPECT_EQ(peer->grant().cpus, 2);
}

TEST_F(PeerTest, a_task_fails_as_soon_as_it_is_known_not_to_fit_its_memory_bound) {
  start_task();
  do_work_items(1);
  const std::uint64_t need =
      least_memory_for(peer->resources().footprint.value_or(sdk::Footprint()));
  send(protocol::Grant{1, need});
  EXPECT_NE(peer->task(), nullptr);
  send(protocol::Grant{1, need - 1});
  EXPECT_EQ(peer->task(), nullptr);

  connect();
  start_task({"task_1", {1, 1 << 20}, {}});
  EXPECT_NE(peer->task(), nullptr);
  do_work_items(1);
  EXPECT_EQ(stub.take_one<protocol::Failure>().diagnostic.cause,
            "the task needs 9 MiB of memory, and its rsc_memory_bound is 1 MiB");
}

TEST_F(PeerTest, the_resources_follow_the_grant) {
  start_task({"task_1", {2, 1 << 30}, {}, 45});
  const TaskResources resources = peer->resources();
  EXPECT_EQ(resources.app, "counting");
  EXPECT_EQ(resources.cpus, 2);
  EXPECT_EQ(resources.memory_bound, 1 << 30);
  EXPECT_EQ(resources.waited, Seconds(45));
  EXPECT_FALSE(resources.footprint);
  do_work_items(1);
  EXPECT_TRUE(peer->resources().footprint);
  send(protocol::Grant{0});
  EXPECT_FALSE(peer->resources().running());
}

TEST_F(PeerTest, the_cpu_that_comes_with_a_gpu_runs_slices_only_if_the_app_cannot_use_the_gpu) {
  const protocol::Start start{"task_1", {1.25, 0, {{"ATI", 0, 0, 1}}, 0.25}, {}};
  start_task(start, "gpu-counting");
  EXPECT_EQ(peer->resources().cpus, 1);
  EXPECT_TRUE(peer->resources().holds_gpu);
  EXPECT_TRUE(peer->resources().needs_doubles);
  connect();
  start_task(start, "counting");
  EXPECT_EQ(peer->resources().cpus, 1.25);
  EXPECT_FALSE(peer->resources().holds_gpu);
}

TEST_F(PeerTest, a_task_has_the_same_identity_in_each_run) {
  const auto identity_of = [this](const std::string& name) {
    connect();
    start_task({name, {1}, {}});
    return peer->resources().identity;
  };
  const std::uint64_t first = identity_of("task_1");
  EXPECT_EQ(identity_of("task_1"), first);
  EXPECT_NE(identity_of("task_2"), first);
}

TEST_F(PeerTest, a_stub_that_leaves_is_gone_and_its_output_is_let_go) {
  send(protocol::Hello{});
  {
    const TaskSpec spec = files.spec();
    lock(*spec.outputs[0]);
    send(protocol::Start{"task_1", {1}, {}, 0, {}, spec.inputs, spec.outputs});
  }
  do_work_items(3);
  EXPECT_FALSE(try_lock(open_or_create(files.output_path())));
  stub = test::RemoteEnd();
  serve();
  EXPECT_TRUE(peer->gone());
  peer.reset();
  EXPECT_TRUE(try_lock(open_or_create(files.output_path())));
}

}  // namespace
}  // namespace ebbwork::dispatcher
