#pragma once

#include "src/base/fd.h"

namespace ebbwork {

// A write past the limit on a file's size then fails like any other, and does not end the process.
void ignore_file_size_signal();

// Turns SIGINT, SIGTERM and SIGHUP into events for a poll loop, for the rest of the process's life.
// Make it before any thread starts, so that all inherit the blocking of these signals.
class StopSignals {
public:
  StopSignals();

  // Readable while a signal is waiting.
  [[nodiscard]] int fd() const { return fd_.get(); }

  // Whether a signal has come since the last call.
  bool take();

private:
  Fd fd_;
};

// Holds Ctrl-Z back until the process is ready to stop. Make it before any thread starts.
class PauseSignal {
public:
  PauseSignal();

  // Readable while the signal is waiting.
  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] static bool pending();

  // Lets the signal take effect, and returns when the process has been continued.
  static void obey();

private:
  Fd fd_;
};

}  // namespace ebbwork
