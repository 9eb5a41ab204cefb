#pragma once

#include <optional>

#include "stub/crash_policy.h"
#include "stub/link.h"
#include "stub/slot.h"
#include "stub/system.h"
#include "stub/time_limit_guard.h"

namespace ebbwork::stub {

// The stub's event loop. It hands its task to the dispatcher, and then passes messages between the
// dispatcher and whoever started the stub. That is the BOINC client, `ebbwork run` (its
// supervisor), or a person.
class StubLoop {
public:
  // `client` and `system` must outlive it. `supervisor` is the socket to that, if there is one.
  StubLoop(Arguments arguments, Client& client, System& system, Fd supervisor);

  // Ends the process when the task is done, has failed or is told to quit.
  [[noreturn]] void run();

  // The parts of run(): start() once, then step() for ever. A step waits for something to happen,
  // and acts on it. Either may end the process, by way of the client.
  void start();
  void step();

private:
  // An exit after which the client starts the task again.
  struct TemporaryExit {
    Seconds delay;
    std::string reason;
    double waited_s = 0;
  };

  void handle_events();
  void start_time_limit_guard();
  void connect();
  void reconnect();
  void wait();
  void handle_client();
  void handle_supervisor();
  void handle_dispatcher(protocol::Message message);
  void handle_limit_state(const protocol::LimitState& limit_state);
  void try_to_start();
  void pause();
  void store_checkpoint(const protocol::Checkpoint& checkpoint);
  void update_grant();
  void begin_quitting();
  void begin_temporary_exit(TemporaryExit temporary_exit);
  [[noreturn]] void quit();
  void ask_for_checkpoint();
  [[nodiscard]] Instant next_checkpoint() const;
  void tell_supervisor(const protocol::Message& message);
  void notice(const std::string& text);
  [[noreturn]] void deliver(const protocol::Done& done);
  [[noreturn]] void finish();
  [[noreturn]] void retry_later(const std::string& reason);
  [[noreturn]] void fail(Failure failure);

  Arguments arguments_;
  Client& client_;
  System& system_;
  std::optional<protocol::Connection> supervisor_;

  fs::path socket_;  // that of the build which the stub started with
  Link dispatcher_;
  CrashPolicy crash_policy_;
  std::optional<Slot> unclaimed_;  // once the dispatcher has named the files
  std::optional<Slot> slot_;       // once the outputs are locked
  protocol::Grant grant_;          // as the dispatcher knows it
  bool suspended_ = false;

  Instant last_checkpoint_ = system_.now();
  bool awaiting_checkpoint_ = false;
  bool saving_fails_ = false;
  double saved_cpu_s_ = 0;  // at the last checkpoint
  Instant quit_deadline_ = kNever;

  std::optional<TimeLimitGuard> guard_;          // only under a client
  std::optional<TemporaryExit> temporary_exit_;  // set if that is why it is quitting
  Instant last_poll_ = system_.now();
  bool stopped_by_dispatcher_ = false;  // because of a rule, or of a GPU's fault

  Report report_;
  Instant next_report_;
  std::vector<protocol::GpuUse> gpus_used_;
  double earlier_cpu_s_ = 0;  // used before the present dispatcher
};

}  // namespace ebbwork::stub
