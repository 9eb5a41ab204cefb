// A Peer on a socket pair. The test plays the stub, the workers and the clock.
#pragma once

#include <gtest/gtest.h>
#include <sys/socket.h>

#include "dispatcher/peer.h"
#include "dispatcher/scheduler.h"
#include "tests/support/counting_app.h"
#include "tests/support/local_job.h"
#include "tests/support/remote_end.h"

namespace ebbwork::dispatcher {

// The counting app under another name. It claims to use GPUs, and an option adds an input.
class GpuCountingApp : public sdk::App {
public:
  GpuCountingApp() {
    info_.name = "gpu-counting";
    info_.uses_gpus = info_.needs_doubles = true;
  }

  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] sdk::Files files(const sdk::Options& options) const override {
    sdk::Files names = App::files(options);
    if (options.contains("extra")) names.inputs.push_back(options.at("extra"));
    return names;
  }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    return test::counting_app().open(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return test::counting_app().runner(planner);
  }

private:
  sdk::AppInfo info_ = test::counting_app().info();
};

class PeerTest : public testing::Test {
protected:
  PeerTest() { connect(); }

  // Replaces the connection. The first end is the dispatcher's.
  void connect(std::pair<Fd, Fd> ends = socket_pair()) {
    const int buffer_bytes = 16 << 10;
    setsockopt(ends.first.get(), SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
    peer = std::make_unique<Peer>(7, std::move(ends.first), apps_);
    stub = test::RemoteEnd(std::move(ends.second));
  }

  // As the server does, until the peer has nothing more to do.
  void serve() {
    do {
      stub.connection.flush();
      const bool ready = wait_for(peer->waitable(), {});
      if (ready) peer->listen([] { return protocol::Status{42, 0, 0, {}, {}}; }, time);
      peer->report(time);
      if (!ready) return;
    } while (!peer->gone());
  }

  void send(const protocol::Message& message) {
    stub.send(message);
    serve();
  }

  // With that many inputs, and one output.
  void send_start(protocol::Start start, std::size_t inputs = 1) {
    const TaskSpec spec = files.spec();
    start.inputs.assign(inputs, spec.inputs[0]);
    start.outputs = spec.outputs;
    send(start);
  }

  void start_task(const protocol::Start& start = {"task_1", {1}, {}}, const std::string& app = "") {
    send(protocol::Hello{app, {}});
    stub.take_one<protocol::Welcome>();
    send_start(start);
  }

  // Each takes a second of CPU time, so slices stay one step long.
  void do_work_items(int count) {
    for (; count > 0 && peer->task() != nullptr; --count) {
      WorkItem item = peer->task()->take_work_item(kSliceTime);
      context_.perform(item);
      item.cpu_time = Seconds(1);
      peer->task()->absorb(std::move(item));
      serve();
    }
  }

  Instant time{Seconds(1000)};
  test::TaskFiles files{test::counting_app(), "abcdefghij"};

private:
  GpuCountingApp gpu_app_;
  sdk::Apps apps_ = {&test::counting_app(), &gpu_app_};
  test::Scratch state_;
  WorkerContext context_{std::make_shared<Planning>(state_ / "", std::vector{device::Cpu()})};

protected:
  std::unique_ptr<Peer> peer;
  test::RemoteEnd stub;
};

}  // namespace ebbwork::dispatcher
