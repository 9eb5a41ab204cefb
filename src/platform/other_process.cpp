#include "src/platform/other_process.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/socket.h"
#include "src/platform/system.h"

namespace ebbwork {

std::optional<OtherProcess> OtherProcess::open(ProcessId pid) {
  Fd handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle) return std::nullopt;
  return OtherProcess(pid, std::move(handle));
}

bool OtherProcess::signal(int number) const {
  return syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0) == 0;
}

bool OtherProcess::exists() const {
  return signal(0) || errno == EPERM;
}

bool OtherProcess::may_be_suspended() const {
  return signal(0);
}

bool OtherProcess::is_suspended() const {
  const std::string status = read_text(fmt::format("/proc/{}/status", pid_));
  const auto value_of = [&status](std::string_view label) {
    const std::size_t at = status.find(label);
    return at == std::string::npos ? "" : std::string_view(status).substr(at + label.size());
  };
  std::uint64_t pending = 0;
  const std::string_view mask = value_of("\nShdPnd:\t");
  std::from_chars(mask.begin(), mask.end(), pending, 16);
  constexpr std::uint64_t kStopSignals = (1U << (SIGSTOP - 1)) | (1U << (SIGTSTP - 1));
  return value_of("\nState:\t").starts_with('T') || (pending & kStopSignals) != 0;
}

// A socket can tell any process, with any signal, that its other end has been closed; see F_SETOWN
// in fcntl(2). We hold both ends, and the kernel closes them one after the other when we end. It
// remembers the process itself and not its id.
bool OtherProcess::protect() try {
  sockets_ = socket_pair();
  const auto arm = [this](const Fd& end) {
    return fcntl(end.get(), F_SETOWN, pid_) == 0 && fcntl(end.get(), F_SETSIG, SIGCONT) == 0 &&
           fcntl(end.get(), F_SETFL, O_ASYNC) == 0;
  };
  if (arm(sockets_.first) && arm(sockets_.second) && exists()) return true;
  forget();
  return false;
} catch (const Error&) {
  return false;
}

void OtherProcess::suspend() {
  if (is_protected() || protect()) (void)signal(SIGSTOP);
}

void OtherProcess::resume() const {
  (void)signal(SIGCONT);
}

void OtherProcess::forget() {
  if (!is_protected()) return;
  fcntl(sockets_.first.get(), F_SETFL, 0);
  fcntl(sockets_.second.get(), F_SETFL, 0);
  sockets_ = {};
}

// A thread that has yet to be moved may start another, so this goes on until it finds none.
void OtherProcess::move_threads(std::span<const int> from, std::span<const int> to) const {
  constexpr int kMostPasses = 4;
  bool moved = true;
  for (int pass = 0; pass < kMostPasses && std::exchange(moved, false); ++pass) {
    for (const fs::path& entry : entries_of(fmt::format("/proc/{}/task", pid_))) {
      const ProcessId thread = std::stoi(entry.filename());
      if (!std::ranges::equal(allowed_cores(thread), from) || !exists()) continue;
      confine_to(to, thread);
      moved = true;
    }
  }
}

}  // namespace ebbwork
