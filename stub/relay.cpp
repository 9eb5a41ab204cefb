#include "ebbwork/stub/relay.h"

#include <algorithm>
#include <thread>

#include "ebbwork/base/process.h"

namespace ebbwork::stub {
namespace {

constexpr Seconds kCheckpointInterval{30};

// A commit at idle priority can hold up a checkpoint. The one before it is still good.
constexpr Seconds kLongestQuit{5};

constexpr int kMostLosses = 5;

}  // namespace

Relay::Relay(Arguments arguments)
    : arguments_(std::move(arguments)), grant_{arguments_.threads.value_or(1)} {
  if (arguments_.supervised) supervisor_.emplace(Fd(protocol::kInheritedSocket));
}

void Relay::run() {
  try {
    relay();
  } catch (const std::exception& error) {
    fail(protocol::Failed::from(error));
  }
}

void Relay::relay() {
  connect();
  while (true) {
    wait();
    if (signals_.take()) begin_quitting();
    hear_supervisor();
    while (const std::optional<protocol::Frame> frame = dispatcher_.receive()) {
      hear_dispatcher(protocol::unpack(frame->body));
    }
    if (quit_deadline_ != kNever) {
      if (!awaiting_checkpoint_ || dispatcher_.closed() || now() >= quit_deadline_) {
        BoincClient::exit(kExitInterrupted);
      }
    } else if (dispatcher_.closed()) {
      reconnect();
    } else if (now() >= next_checkpoint_) {
      ask_for_checkpoint();
    }
  }
}

void Relay::connect() {
  const fs::path state_dir =
      arguments_.state_dir.empty() ? protocol::default_state_dir() : arguments_.state_dir;
  const protocol::Rendezvous rendezvous(state_dir, sibling_executable(protocol::kDispatcherName));
  dispatcher_ = rendezvous.connect_or_start();
  tell_dispatcher(protocol::Hello{arguments_.app});
}

void Relay::reconnect() {
  if (++losses_ > kMostLosses) {
    throw Error("the dispatcher keeps stopping; see dispatcher.log in the state directory");
  }
  if (slot_) notice("the dispatcher has stopped; starting another");
  slot_.reset();
  awaiting_checkpoint_ = false;
  next_checkpoint_ = kNever;
  earlier_cpu_s_ = cpu_s_;
  std::this_thread::sleep_for(Seconds(0.1) * (losses_ - 1));
  connect();
}

void Relay::wait() {
  std::vector<pollfd> events = {readable(signals_.fd()), dispatcher_.interest()};
  if (supervisor_) events.push_back(supervisor_->interest());
  wait_for_any(events, std::min(next_checkpoint_, quit_deadline_));
}

void Relay::hear_dispatcher(protocol::Message message) {
  if (auto* welcome = std::get_if<protocol::Welcome>(&message)) {
    const Slot& slot = slot_.emplace(std::move(*welcome));
    const protocol::Start start{arguments_.task, arguments_.options, grant_, Slot::checkpoint()};
    dispatcher_.send(protocol::pack(start), slot.descriptors());
    next_checkpoint_ = now() + kCheckpointInterval;
  } else if (const auto* failure = std::get_if<protocol::Failed>(&message)) {
    fail(*failure);
  } else if (!slot_) {
    throw Error("the dispatcher spoke of a task before it had one");
  } else if (const auto* progress = std::get_if<protocol::Progress>(&message)) {
    if (progress->fraction > furthest_) losses_ = 0;
    furthest_ = std::max(furthest_, progress->fraction);
    cpu_s_ = earlier_cpu_s_ + progress->cpu_s;
    tell_supervisor(protocol::Progress{progress->fraction, cpu_s_});
  } else if (const auto* checkpoint = std::get_if<protocol::Checkpoint>(&message)) {
    if (!checkpoint->bytes.empty()) slot_->save_checkpoint(checkpoint->bytes);
    awaiting_checkpoint_ = false;
    next_checkpoint_ = now() + kCheckpointInterval;
  } else if (const auto* line = std::get_if<protocol::Notice>(&message)) {
    notice(line->text);
  } else if (std::holds_alternative<protocol::Done>(message)) {
    slot_->publish();
    tell_supervisor(message);
    BoincClient::exit(kExitDone);
  }
}

void Relay::hear_supervisor() {
  if (!supervisor_) return;
  supervisor_->flush();
  while (const std::optional<protocol::Frame> frame = supervisor_->receive()) {
    const protocol::Message message = protocol::unpack(frame->body);
    if (const auto* grant = std::get_if<protocol::Grant>(&message)) {
      grant_ = *grant;
      if (slot_) tell_dispatcher(grant_);
    } else if (std::holds_alternative<protocol::Quit>(message)) {
      begin_quitting();
    }
  }
  if (supervisor_->closed()) {
    supervisor_.reset();
    begin_quitting();
  }
}

void Relay::begin_quitting() {
  if (quit_deadline_ != kNever) return;
  quit_deadline_ = now() + kLongestQuit;
  grant_ = {};
  if (!slot_) return;
  tell_dispatcher(grant_);
  ask_for_checkpoint();
}

void Relay::ask_for_checkpoint() {
  awaiting_checkpoint_ = true;
  next_checkpoint_ = kNever;
  tell_dispatcher(protocol::SaveCheckpoint{});
}

void Relay::tell_dispatcher(const protocol::Message& message) {
  dispatcher_.send(protocol::pack(message));
}

void Relay::tell_supervisor(const protocol::Message& message) {
  if (!supervisor_) return;
  if (!std::holds_alternative<protocol::Progress>(message)) {
    supervisor_->send(protocol::pack(message));
  } else if (!supervisor_->backed_up()) {
    supervisor_->post(protocol::pack(message));
  }
}

void Relay::notice(const std::string& text) {
  BoincClient::note(text);
  tell_supervisor(protocol::Notice{text});
}

void Relay::fail(const protocol::Failed& failure) {
  // After any other failure, the checkpoint may still serve.
  if (failure.bad_input && slot_) slot_->discard();
  client_.note_failure(failure.flaw.message());
  tell_supervisor(failure);
  BoincClient::exit(failure.exit_status());
}

}  // namespace ebbwork::stub
