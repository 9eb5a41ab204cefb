#pragma once

#include <csignal>
#include <ctime>

#include "src/base/clock.h"
#include "src/base/error.h"

namespace ebbwork::dispatcher {

// Sends this process SIGCONT whenever it has not called reset() for a minute. Only stubs watch a
// dispatcher, so one that is stopped after its last stub has left would otherwise keep its memory
// for good. The signal does nothing to a process that is running, asleep or held by a debugger.
class WakeTimer {
public:
  WakeTimer() {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGCONT;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) throw_errno("cannot create a timer");
  }
  WakeTimer(const WakeTimer&) = delete;
  WakeTimer& operator=(const WakeTimer&) = delete;
  ~WakeTimer() { timer_delete(timer_); }

  // It costs a system call at most once a second.
  void reset() {
    constexpr timespec kMinute{60, 0};
    constexpr itimerspec kEveryMinute{kMinute, kMinute};
    if (now() < next_reset_) return;
    next_reset_ = now() + Seconds(1);
    timer_settime(timer_, 0, &kEveryMinute, nullptr);
  }

private:
  timer_t timer_{};
  Instant next_reset_;
};

}  // namespace ebbwork::dispatcher
