#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "src/platform/clock.h"

namespace ebbwork {

// Owns the system's handle for one open file, socket or event, or owns none.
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

  // Another handle for the same thing, which may outlive this one.
  [[nodiscard]] Fd duplicate() const;

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

private:
  int fd_ = -1;
};

// Something that a thread can wait for. One without a handle is never ready.
struct Waitable {
  const Fd* handle = nullptr;
  bool or_writable = false;  // otherwise it is ready only when there is something to read
  bool ready = false;        // set by the wait
};

// These block until something is ready or the deadline passes, but may also return earlier.
void wait_for_any(std::span<Waitable> watched, Instant deadline);
bool wait_for(Waitable watched, Instant deadline);

}  // namespace ebbwork
