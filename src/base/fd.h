#pragma once

#include <poll.h>

#include <span>
#include <string_view>
#include <utility>

#include "src/base/clock.h"

namespace ebbwork {

// Owns one file descriptor, or none.
class Fd {
public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  // Takes the result of a system call, and throws Error("<action>: <reason>") if that failed.
  static Fd checked(int fd, std::string_view action);

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

private:
  int fd_ = -1;
};

inline pollfd readable(int fd) {
  return {.fd = fd, .events = POLLIN, .revents = 0};
}

// Blocks until one of `watched` is ready, the deadline passes or a signal handler runs.
void wait_for_any(std::span<pollfd> watched, Instant deadline);

}  // namespace ebbwork
