// Suspending and confining processes that are not our children.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "src/platform/process.h"

namespace ebbwork {

// A handle that means the same process even after another one has been given its id.
class OtherProcess {
public:
  // Gives nothing if there is no such process, or the kernel is older than 5.3.
  static std::optional<OtherProcess> open(ProcessId pid);

  OtherProcess(OtherProcess&&) = default;
  OtherProcess& operator=(OtherProcess&&) = delete;
  ~OtherProcess() { forget(); }

  [[nodiscard]] ProcessId pid() const { return pid_; }

  // While this holds, what /proc says under its id is about this process.
  [[nodiscard]] bool exists() const;
  [[nodiscard]] bool may_be_suspended() const;

  // Whether it is suspended, or has been asked to suspend itself and has yet to do so.
  [[nodiscard]] bool is_suspended() const;

  // From this call until forget(), the kernel resumes it as soon as our own process ends, however
  // that happens. It does nothing if that cannot be arranged.
  void suspend();
  void resume() const;
  void forget();

  // Moves those of its threads that may use just the cores `from` to the cores `to`.
  void move_threads(std::span<const int> from, std::span<const int> to) const;

private:
  OtherProcess(ProcessId pid, Fd handle) : pid_(pid), handle_(std::move(handle)) {}
  [[nodiscard]] bool signal(int number) const;
  [[nodiscard]] bool is_protected() const { return static_cast<bool>(sockets_.first); }
  bool protect();

  ProcessId pid_;
  Fd handle_;
  std::pair<Fd, Fd> sockets_;
};

}  // namespace ebbwork
