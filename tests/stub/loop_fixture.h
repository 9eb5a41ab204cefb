// A stub's loop with a fake client and a simulated clock. Its slot and its sockets are real, and
// the test plays the dispatcher and the supervisor.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>

#include "stub/stub_loop.h"
#include "tests/support/listening_child.h"
#include "tests/support/made_up.h"
#include "tests/support/remote_end.h"

namespace ebbwork::stub {

// It throws the Exit instead of ending the process.
class FakeClient : public Client {
public:
  [[nodiscard]] bool present() const override { return is_present; }
  [[nodiscard]] Order order() const override { return current_order; }
  [[nodiscard]] const Assignment& assignment() const override { return known; }
  void refresh() override { known = init_data; }
  void report(const Report& report) override { last = report; }
  void deliver(const Report& report) override { delivered.push_back(report); }
  void note(std::string_view line) override { standard_error.append(line).append("\n"); }
  void note_failure(std::string_view line) override { note(line); }

  bool is_present = true;
  Order current_order = Order::kRun;
  Assignment init_data;
  Assignment known;  // at the last refresh()
  Report last;
  std::vector<Report> delivered;
  std::string standard_error;

private:
  void end_process(const Exit& how) override { throw Exit(how); }
};

// A wait moves the clock to its deadline at once, unless a descriptor is ready.
class FakeSystem : public System {
public:
  // Thrown by a wait that would last beyond `horizon`.
  struct Blocked {};

  FakeSystem() { install("first build"); }

  void install(std::string_view build) const {
    write_atomically(state_ / "dispatcher", bytes_of(build), fs::perms::owner_all);
  }

  [[nodiscard]] Instant now() const override { return time; }
  void sleep(Seconds length) override {
    sleeps.push_back(length);
    time += length;
  }

  void wait(std::vector<Waitable> events, Instant deadline) override {
    wait_for_any(events, {});
    if (stop_signal || pause_signal || std::ranges::any_of(events, &Waitable::ready)) return;
    time = std::max(time, std::min(deadline, horizon));
    if (time < deadline) throw Blocked();
  }

  bool take_stop_signal(Instant deadline) override {
    if (deadline > time) {
      time = deadline;
      meanwhile();
    }
    return std::exchange(stop_signal, false);
  }
  [[nodiscard]] bool pause_pending() const override { return pause_signal; }
  void pause() override {
    pause_signal = false;
    meanwhile();
  }

  protocol::Rendezvous find_dispatcher(const Arguments& /*arguments*/,
                                       const Client& /*client*/) override {
    return {state_ / "", state_ / "dispatcher"};
  }

  protocol::Connection connect(const protocol::Rendezvous& rendezvous) override {
    if (refuses_connections) throw Error("cannot reach the dispatcher");
    sockets.push_back(rendezvous.socket());
    auto [stubs_end, dispatchers_end] = dispatcher_process.connect();
    dispatcher = test::RemoteEnd(std::move(dispatchers_end));
    return protocol::Connection{std::move(stubs_end)};
  }

  Instant time{Seconds(1000)};
  Instant horizon;
  std::vector<Seconds> sleeps;
  bool stop_signal = false;
  bool pause_signal = false;
  std::function<void()> meanwhile;  // runs while the stub is paused, or waits for a stop signal

  bool refuses_connections = false;
  test::ListeningChild dispatcher_process;  // all that the stub's watchdog can kill
  test::RemoteEnd dispatcher;               // of the latest connection
  std::vector<fs::path> sockets;            // of every connection

private:
  test::Scratch state_;
};

class StubLoopTest : public testing::Test {
public:
  ~StubLoopTest() override { fs::current_path(earlier_folder_); }

protected:
  using Degree = protocol::LimitState::Degree;
  static constexpr std::uint64_t kMemoryBytes = 1 << 30;

  StubLoopTest() {
    fs::current_path(slot_ / "");
    test::write_text("in", "the input");
    client.init_data.task = "task_1";
    client.init_data.data_dir = slot_ / "";
    client.init_data.grant = {2, kMemoryBytes};
    client.init_data.checkpoint_interval = Seconds(60);
    // The time limit is 120 s.
    client.init_data.cpu_flops = 1e9;
    client.init_data.fpops_bound = 240e9;
  }

  void remove_client() {
    client.is_present = false;
    client.init_data.grant = {};
  }

  // A new run of the stub in the same slot, up to its greeting.
  void launch(Fd supervisors_socket = Fd()) {
    loop_.reset();
    dispatcher = test::RemoteEnd();
    outcome = "running";
    client.current_order = Client::Order::kRun;
    client.refresh();
    loop_ = std::make_unique<StubLoop>(arguments, client, system, std::move(supervisors_socket));
    catch_exit([this] { loop_->start(); });
  }

  protocol::Start welcome() {
    send(protocol::Welcome{{"in"}, {"out"}});
    return dispatcher.take_one<protocol::Start>();
  }

  protocol::Start start_task() {
    launch();
    return welcome();
  }

  // Runs the loop for that much simulated time, or until it exits.
  void run_for(double seconds) {
    system.horizon = system.time + Seconds(seconds);
    try {
      for (int steps = 0; outcome == "running"; ++steps) {
        ASSERT_LT(steps, 100 + 20 * seconds) << "the loop spins";
        catch_exit([this] { loop_->step(); });
        if (answers_pings && !dispatcher.take<protocol::Ping>().empty()) {
          dispatcher.send(protocol::Ping{});
        }
      }
    } catch (const FakeSystem::Blocked&) {
      return;
    }
  }

  // As the dispatcher.
  void send(const protocol::Message& message) {
    dispatcher.send(message);
    run_for(0);
  }

  void send_checkpoint(std::string_view text) {
    send(protocol::Checkpoint{{bytes_of(text).begin(), bytes_of(text).end()}});
  }

  void lose_dispatcher() {
    dispatcher = test::RemoteEnd();
    run_for(0);
  }

  void order(Client::Order what) {
    client.current_order = what;
    run_for(Client::kPollInterval.count());
  }

  // What the client knows once the next report is due.
  Report next_report() {
    run_for(0.7);
    return client.last;
  }

  std::size_t checkpoint_requests() { return dispatcher.take<protocol::SaveCheckpoint>().size(); }

  [[nodiscard]] int times_noted(std::string_view text) const {
    int count = 0;
    const std::string& all = client.standard_error;
    for (std::size_t at = 0; (at = all.find(text, at)) != std::string::npos; ++at) ++count;
    return count;
  }

  static std::string contents(const fs::path& file) {
    return fs::exists(file) ? std::string(text_of(read_file(file))) : "(no file)";
  }

  Arguments arguments;
  FakeClient client;
  FakeSystem system;
  test::RemoteEnd& dispatcher = system.dispatcher;
  bool answers_pings = true;
  std::string outcome;  // "running", or how the stub has exited

private:
  void catch_exit(const std::function<void()>& action) {
    try {
      action();
    } catch (const Exit& how) {
      client.last = how.last;
      outcome = describe(how);
    }
  }

  static std::string describe(const Exit& how) {
    if (how.kind == Exit::Kind::kFinish) return fmt::format("finished with {}", how.status);
    if (how.kind == Exit::Kind::kComeBack) {
      return fmt::format("back in {} s: {}", how.delay.count(), how.reason);
    }
    return how.kind == Exit::Kind::kQuit ? "quit" : "aborted";
  }

  fs::path earlier_folder_ = fs::current_path();
  test::Scratch slot_;
  std::unique_ptr<StubLoop> loop_;
};

}  // namespace ebbwork::stub
