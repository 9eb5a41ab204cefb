#pragma once

#include <optional>

#include "ebbwork/base/signals.h"
#include "ebbwork/protocol/rendezvous.h"
#include "ebbwork/stub/arguments.h"
#include "ebbwork/stub/boinc_client.h"
#include "ebbwork/stub/slot.h"

namespace ebbwork::stub {

// The stub's life: it hands its task to the dispatcher, then sleeps between messages, passing them
// to and from whoever started it.
class Relay {
public:
  explicit Relay(Arguments arguments);

  // Ends the process when the task is done, has failed or is told to quit.
  [[noreturn]] void run();

private:
  [[noreturn]] void relay();
  void connect();
  void reconnect();
  void wait();
  void hear_dispatcher(protocol::Message message);
  void hear_supervisor();
  void begin_quitting();
  void ask_for_checkpoint();
  void tell_dispatcher(const protocol::Message& message);
  void tell_supervisor(const protocol::Message& message);
  void notice(const std::string& text);
  [[noreturn]] void fail(const protocol::Failed& failure);

  Arguments arguments_;
  StopSignals signals_;  // before the BOINC API starts its thread
  BoincClient client_;
  std::optional<protocol::Connection> supervisor_;
  protocol::Connection dispatcher_{Fd()};
  std::optional<Slot> slot_;  // once the dispatcher has named the files

  protocol::Grant grant_;
  Instant next_checkpoint_ = kNever;
  Instant quit_deadline_ = kNever;
  bool awaiting_checkpoint_ = false;

  double furthest_ = 0;       // fraction done
  double cpu_s_ = 0;          // with every dispatcher so far
  double earlier_cpu_s_ = 0;  // with those before this one
  int losses_ = 0;            // of a dispatcher, since the task last got further
};

}  // namespace ebbwork::stub
