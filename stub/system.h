#pragma once

#include <thread>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/platform/signals.h"
#include "stub/environment.h"

namespace ebbwork::stub {

// What the stub's loop needs from the operating system, apart from the files in its slot: the time,
// waiting, signals and a dispatcher.
class System : public Polymorphic {
public:
  [[nodiscard]] virtual Instant now() const = 0;
  virtual void sleep(Seconds time) = 0;
  // Until one of `events` is ready, a signal to stop or pause comes, or the deadline passes.
  virtual void wait(std::vector<Waitable> events, Instant deadline) = 0;

  // Whether a signal to stop has come since the last call, or comes by the deadline.
  virtual bool take_stop_signal(Instant deadline) = 0;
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
  void sleep(Seconds time) override { std::this_thread::sleep_for(time); }
  void wait(std::vector<Waitable> events, Instant deadline) override {
    events.insert(events.end(), {stop_signals_.waitable(), pause_signal_.waitable()});
    wait_for_any(events, deadline);
  }
  bool take_stop_signal(Instant deadline) override { return stop_signals_.take(deadline); }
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
