#pragma once

#include "src/platform/fd.h"

namespace ebbwork {

// Prepares a process's signals. Call it before any thread starts. A write past the limit on a
// file's size then fails like any other, and the BOINC API's alarm interrupts no wait.
void prepare_signals();

// Makes a write to a closed pipe fail instead of ending the process.
void ignore_broken_pipes();

// Lets this process go on if it is suspended and has not called this for that long. It costs a
// system call at most once a second, and does nothing to a process that a debugger holds.
void resume_within(std::chrono::seconds time);

// Turns the requests to end this process, such as Ctrl-C or a batch system's warning of its time
// limit, into events for the rest of its life. Make it before any thread starts.
class StopSignals {
public:
  StopSignals();

  [[nodiscard]] Waitable waitable() const { return {&fd_}; }

  // Whether a request has come since the last call, or comes by the deadline.
  bool take(Instant deadline = {});

private:
  Fd fd_;
};

// Holds Ctrl-Z back until the process is ready to stop. Make it before any thread starts.
class PauseSignal {
public:
  PauseSignal();

  [[nodiscard]] Waitable waitable() const { return {&fd_}; }
  [[nodiscard]] static bool pending();

  // Lets the signal take effect, and returns when the process has been continued.
  static void obey();

private:
  Fd fd_;
};

}  // namespace ebbwork
