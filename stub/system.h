#pragma once

#include <vector>

#include "src/platform/signals.h"
#include "stub/environment.h"

namespace ebbwork::stub {

// What the stub's loop needs from the operating system, apart from the files in its slot: the time,
// waiting, signals and a dispatcher.
class System {
public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  [[nodiscard]] virtual Instant now() const = 0;
  virtual void sleep(Seconds time) = 0;
  // Until one of `events` is ready, a signal to stop or pause comes, or the deadline passes.
  virtual void wait(std::vector<pollfd> events, Instant deadline) = 0;
  virtual void wait_for_stop_signal(Instant deadline) = 0;

  // Whether one has come since the last call.
  virtual bool take_stop_signal() = 0;
  // Whether Ctrl-Z is being held back. pause() obeys it, and returns when the process is continued.
  [[nodiscard]] virtual bool pause_pending() const = 0;
  virtual void pause() = 0;

  virtual protocol::Rendezvous find_dispatcher(const Arguments& arguments,
                                               const Client& client) = 0;
  // Starts the dispatcher if need be. Throws Error.
  virtual protocol::Connection connect(const protocol::Rendezvous& rendezvous) = 0;
};

// It blocks signals, so make it before any thread starts, the BOINC API's included.
class RealSystem final : public System {
public:
  [[nodiscard]] Instant now() const override { return ebbwork::now(); }
  void sleep(Seconds time) override;
  void wait(std::vector<pollfd> events, Instant deadline) override;
  void wait_for_stop_signal(Instant deadline) override;

  bool take_stop_signal() override { return stop_signals_.take(); }
  [[nodiscard]] bool pause_pending() const override { return PauseSignal::pending(); }
  void pause() override { PauseSignal::obey(); }

  protocol::Rendezvous find_dispatcher(const Arguments& arguments, const Client& client) override {
    return find_rendezvous(arguments, client);
  }
  protocol::Connection connect(const protocol::Rendezvous& rendezvous) override {
    return rendezvous.connect_or_start();
  }

private:
  StopSignals stop_signals_;
  PauseSignal pause_signal_;
};

}  // namespace ebbwork::stub
