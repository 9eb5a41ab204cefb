// A peer that breaks the protocol is told why and dropped.

#include <unistd.h>

#include <cmath>

#include "peer_fixture.h"
#include "src/base/serial.h"

namespace ebbwork::dispatcher {
namespace {

class PeerRefusals : public PeerTest {
protected:
  // The reason that the stub was given. It then connects again.
  std::string refusal() {
    const std::vector<protocol::Failure> failures = stub.take<protocol::Failure>();
    const bool refused = peer->gone() && failures.size() == 1;
    connect();
    return refused ? failures.front().diagnostic.message() : "(not refused)";
  }

  void send_header(std::uint16_t version, std::uint16_t file_count, std::uint32_t size,
                   std::string_view body = "") {
    Bytes frame = encode(version, file_count, size);
    append(frame, bytes_of(body));
    ASSERT_EQ(write(stub.connection.socket().get(), frame.data(), frame.size()), frame.size());
    serve();
  }

  const protocol::Start start{"task_1", {1}, {}};
};

TEST_F(PeerRefusals, a_start_without_a_greeting) {
  send(start);
  EXPECT_EQ(refusal(), "a task must start once, after a greeting");
}

TEST_F(PeerRefusals, a_second_greeting) {
  send(protocol::Hello{});
  send(protocol::Hello{});
  EXPECT_EQ(refusal(), "a connection carries only one task");
}

TEST_F(PeerRefusals, a_second_start_even_of_a_task_that_had_no_name_or_has_ended) {
  for (const int items : {0, 100}) {
    start_task({"", {1}, {}});
    do_work_items(items);
    send_start(start);
    EXPECT_EQ(refusal(), "a task must start once, after a greeting");
  }
}

TEST_F(PeerRefusals, a_message_that_is_not_for_a_dispatcher) {
  for (const protocol::Message& message : std::vector<protocol::Message>{
           protocol::Welcome{}, protocol::Checkpoint{}, protocol::Progress{}, protocol::Notice{},
           protocol::Done{}, protocol::Failure{}, protocol::Quit{}, protocol::Status{},
           protocol::LimitState{}}) {
    send(message);
    EXPECT_EQ(refusal(), "that message is not for a dispatcher") << message.index();
  }
}

TEST_F(PeerRefusals, bytes_that_are_no_message) {
  for (const std::string_view body : {"", "garbage"}) {
    send_header(ipc::kVersion, 0, static_cast<std::uint32_t>(body.size()), body);
    EXPECT_NE(refusal(), "(not refused)") << body;
  }
}

TEST_F(PeerRefusals, nothing_that_follows_a_refused_message_is_acted_on) {
  stub.send(protocol::Quit{});
  send(protocol::Hello{});
  EXPECT_FALSE(peer->is_stub());
  EXPECT_EQ(refusal(), "that message is not for a dispatcher");
}

TEST_F(PeerRefusals, too_few_or_too_many_files) {
  for (const std::size_t count : {0, 2}) {
    send(protocol::Hello{});
    send_start(start, count);
    EXPECT_EQ(peer->task(), nullptr);
    EXPECT_EQ(refusal(), "a task must come with each of its files");
  }
  send(protocol::Hello{});
  send(protocol::Start{"task_1", {1}, {}, 0, {}, {nullptr}, {nullptr}});
  EXPECT_EQ(refusal(), "a task must come with each of its files");
}

TEST_F(PeerRefusals, any_file_before_the_greeting) {
  send_start(start, 1);
  EXPECT_EQ(refusal(), "the peer sent too many files");
}

TEST_F(PeerRefusals, files_that_did_not_arrive_count_as_a_transient_failure) {
  send(protocol::Hello{});
  send_header(ipc::kVersion, 3, 0);
  EXPECT_EQ(stub.take_one<Failure>().kind, Failure::Kind::kTransient);
  EXPECT_TRUE(peer->gone());
}

TEST_F(PeerRefusals, a_senseless_grant_at_the_start_or_later) {
  std::vector<protocol::Grant> grants = {{-1}, {protocol::kMostCpus + 1}, {NAN}, {INFINITY}};
  for (const double share : {0.0, -1.0, std::nan("")})
    grants.push_back({1, 0, {{"", 0, 0, share}}});
  for (const protocol::Grant& grant : grants) {
    start_task({"task_1", grant, {}});
    EXPECT_EQ(peer->task(), nullptr);
    EXPECT_TRUE(refusal().ends_with("makes no sense"));

    start_task({"task_1", {protocol::kMostCpus}, {}});
    send(grant);
    EXPECT_EQ(peer->grant(), protocol::Grant{protocol::kMostCpus});
    EXPECT_TRUE(refusal().ends_with("makes no sense"));
  }
}

TEST_F(PeerRefusals, a_grant_without_a_task_is_only_ignored) {
  send(protocol::Grant{4});
  EXPECT_TRUE(peer->grant().suspended());
  EXPECT_FALSE(peer->gone());
}

TEST_F(PeerRefusals, an_unknown_app_is_bad_input) {
  send(protocol::Hello{"primes", {}});
  const auto failure = stub.take_one<protocol::Failure>();
  EXPECT_EQ(failure.kind, Failure::Kind::kBadInput);
  EXPECT_TRUE(failure.diagnostic.cause.ends_with("this build has: counting, gpu-counting"));
  EXPECT_TRUE(peer->gone());
}

TEST_F(PeerRefusals, a_message_over_64_kib_before_the_greeting_or_256_mib_after_it) {
  for (const std::uint32_t most : {64U << 10, 256U << 20}) {
    for (const std::uint32_t size : {most, most + 1}) {
      if (most > 64U << 10) send(protocol::Hello{});
      send_header(ipc::kVersion, 0, size);
      EXPECT_EQ(refusal(),
                size > most ? "the peer sent a message that is too large" : "(not refused)")
          << size;
    }
  }
}

TEST_F(PeerRefusals, a_large_start_is_taken_once_all_of_it_has_come) {
  start_task({"task_1", {1}, {Bytes(std::size_t{300} << 10)}});
  EXPECT_NE(peer->task(), nullptr);
}

TEST_F(PeerRefusals, another_version_of_the_protocol) {
  send_header(99, 0, 0);
  EXPECT_EQ(refusal(), fmt::format("the peer speaks protocol version 99, not {}", ipc::kVersion));
}

TEST_F(PeerRefusals, a_second_request_for_the_status) {
  send(protocol::AskStatus{});
  EXPECT_EQ(stub.take_one<protocol::Status>().pid, 42);
  EXPECT_FALSE(peer->is_stub());
  send(protocol::AskStatus{});
  EXPECT_TRUE(stub.take<protocol::Status>().empty());
  EXPECT_EQ(refusal(), "a connection may ask only once");
}

TEST_F(PeerRefusals, a_task_from_another_user_who_may_still_ask_for_the_status) {
  const uid_t own = geteuid();
  if (seteuid(own + 1) != 0) GTEST_SKIP() << "only root can make a socket as another user";
  std::pair<Fd, Fd> ends = socket_pair();
  ASSERT_EQ(seteuid(own), 0);
  connect(std::move(ends));
  send(protocol::AskStatus{});
  EXPECT_EQ(stub.take<protocol::Status>().size(), 1);
  send(protocol::Hello{});
  EXPECT_EQ(refusal(), "only the dispatcher's own user may hand it tasks");
}

}  // namespace
}  // namespace ebbwork::dispatcher
