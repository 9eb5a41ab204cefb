// A child process that answers requests, and that may crash or hang while it does. Kernel variants
// are tried in one, and GPU drivers run in one.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "src/base/non_copyable.h"
#include "src/ipc/channel.h"
#include "src/platform/process.h"

namespace ebbwork::ipc {

// The process has crashed, hung or exited by itself, so the fault lies with the code that it ran.
class WorkerCrashed : public Error {
public:
  using Error::Error;
};

// How long a process may go without a reply. Neither waiting for a core nor a machine's sleep
// counts.
struct Timeouts {
  Seconds idle{10};
  Seconds busy{300};
  bool may_wait_for_disk = false;  // otherwise that counts as idle, as drivers hang in that state
};

// It ends with the thread that started it. Any thread may use it.
class WorkerProcess : NonCopyable {
public:
  // Throws Error if the program cannot start. `libraries` names those that it needs and a machine
  // may lack.
  WorkerProcess(const fs::path& program, std::vector<std::string> arguments, int channels = 1,
                std::string libraries = "a library that it needs");

  // Kills the process, and does not wait for it.
  ~WorkerProcess();

  [[nodiscard]] Child& child() const { return *child_; }

  // Starts the timeouts of all channels again, as their requests may be waiting for another's.
  void note_progress() { ++progress_; }

private:
  template <class Request, class Reply>
  friend class WorkerChannel;

  // Adds up what the process has done while one request has had no reply.
  struct Watchdog {
    Instant last_look;
    Seconds cpu_time{};
    std::uint64_t progress = 0;
    Seconds idle{};
    Seconds busy{};
  };

  void begin_wait(Watchdog& watchdog) const;
  void check_for_hang(Watchdog& watchdog, const Timeouts& timeouts) const;
  [[noreturn]] void throw_exit_reason() const;

  std::unique_ptr<Child> child_;
  std::string libraries_;
  std::atomic<std::uint64_t> progress_ = 0;
};

// One connection to a WorkerProcess, for one thread at a time. The process finds its own end with
// socket_to_parent(number).
template <class Request, class Reply>
class WorkerChannel : public Channel<Request, Reply> {
public:
  explicit WorkerChannel(WorkerProcess& process, int number = 0)
      : Channel<Request, Reply>(process.child().take_socket(number)), process_(&process) {}

  // Waits for the next reply, and gives nothing if the deadline passes first. Throws WorkerCrashed,
  // or TransientError if something outside the process has killed or frozen it.
  std::optional<Reply> await(Instant deadline = kNever, const Timeouts& timeouts = {}) {
    do {
      process_->begin_wait(watchdog_);
      if (std::optional<Reply> reply =
              this->receive(std::min(deadline, now() + timeouts.idle / 40))) {
        watchdog_ = {};
        return reply;
      }
      if (this->closed()) process_->throw_exit_reason();
      process_->check_for_hang(watchdog_, timeouts);
    } while (now() < deadline);
    return std::nullopt;
  }

private:
  WorkerProcess* process_;
  WorkerProcess::Watchdog watchdog_;
};

}  // namespace ebbwork::ipc
