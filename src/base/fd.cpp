#include "src/base/fd.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "src/base/error.h"

namespace ebbwork {

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Fd Fd::checked(int fd, std::string_view action) {
  if (fd < 0) throw_errno(action);
  return Fd(fd);
}

void wait_for_any(std::span<pollfd> watched, Instant deadline) {
  using std::chrono::nanoseconds;
  constexpr Seconds kLongestWait = std::chrono::hours(24);
  const auto wait = ceil<nanoseconds>(std::clamp(deadline - now(), Seconds(0), kLongestWait));
  const timespec timeout{.tv_sec = wait.count() / std::nano::den,
                         .tv_nsec = wait.count() % std::nano::den};
  if (ppoll(watched.data(), watched.size(), &timeout, nullptr) < 0 && errno != EINTR) {
    throw_errno("cannot wait for events");
  }
}

}  // namespace ebbwork
