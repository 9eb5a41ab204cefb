// A stub that `ebbwork run` has started.

#include <sys/socket.h>

#include "loop_fixture.h"

namespace ebbwork::stub {
namespace {

class StubLoopSupervisor : public StubLoopTest {
protected:
  StubLoopSupervisor() {
    remove_client();
    arguments.supervised = true;
    auto [stubs_end, supervisors_end] = socket_pair();
    const int buffer_bytes = 16 << 10;
    setsockopt(stubs_end.get(), SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
    supervisor = test::RemoteEnd(std::move(supervisors_end));
    launch(std::move(stubs_end));
    welcome();
  }

  void tell_stub(const protocol::Message& message) {
    supervisor.send(message);
    run_for(0);
  }

  test::RemoteEnd supervisor;
};

TEST_F(StubLoopSupervisor, changes_the_grant) {
  const protocol::Grant grant{.cpus = 2.5, .gpus = {{.type = {}, .number = 1}}};
  tell_stub(grant);
  EXPECT_EQ(dispatcher.take_one<protocol::Grant>(), grant);
}

TEST_F(StubLoopSupervisor, hears_of_notices_and_of_progress_summed_over_dispatchers) {
  send(protocol::Notice{"a line"});
  EXPECT_EQ(supervisor.take_one<protocol::Notice>().text, "a line");
  send(protocol::Progress{0.25, 3});
  EXPECT_EQ(supervisor.take_one<protocol::Progress>().fraction, 0.25);
  lose_dispatcher();
  welcome();
  send(protocol::Progress{0.5, 4});
  EXPECT_EQ(supervisor.take_one<protocol::Progress>().cpu_s, 7);
}

TEST_F(StubLoopSupervisor, progress_does_not_pile_up_while_it_does_not_read) {
  constexpr int kSent = 300;
  for (int i = 0; i < kSent; ++i) send(protocol::Progress{0.1, 1});
  for (int i = 0; i < 20; ++i) {
    supervisor.read();
    run_for(0);
  }
  EXPECT_LT(supervisor.take<protocol::Progress>().size(), kSent / 2);
  send(protocol::Progress{0.2, 2});
  EXPECT_EQ(supervisor.take_one<protocol::Progress>().fraction, 0.2);
}

TEST_F(StubLoopSupervisor, is_told_of_the_result_and_left_the_checkpoint) {
  send_checkpoint("state");
  send(protocol::Done{});
  EXPECT_EQ(outcome, "finished with 0");
  EXPECT_EQ(supervisor.take<protocol::Done>().size(), 1);
  EXPECT_TRUE(fs::exists("out"));
  EXPECT_EQ(contents("ebbwork.checkpoint"), "state");
}

TEST_F(StubLoopSupervisor, is_told_of_a_failure) {
  send(protocol::Failure::from(InputError({"in", 3, "it is garbled"})));
  const auto failure = supervisor.take_one<protocol::Failure>();
  EXPECT_EQ(failure.kind, Failure::Kind::kBadInput);
  EXPECT_EQ(failure.diagnostic.message(), "in:3: it is garbled");
}

TEST_F(StubLoopSupervisor, its_order_to_quit_saves_a_checkpoint_first) {
  tell_stub(protocol::Quit{});
  EXPECT_EQ(checkpoint_requests(), 1);
  send_checkpoint("state");
  EXPECT_EQ(outcome, "quit");
}

TEST_F(StubLoopSupervisor, its_death_counts_as_an_order_to_quit) {
  supervisor = test::RemoteEnd();
  run_for(1);
  EXPECT_EQ(checkpoint_requests(), 1);
  send_checkpoint("state");
  EXPECT_EQ(outcome, "quit");
}

}  // namespace
}  // namespace ebbwork::stub
