#include "src/platform/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "src/base/error.h"

namespace ebbwork {

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Fd Fd::checked(int fd, std::string_view action) {
  if (fd < 0) throw_errno(action);
  return Fd(fd);
}

Fd Fd::duplicate() const {
  return checked(fcntl(fd_, F_DUPFD_CLOEXEC, 0), "cannot copy a descriptor");
}

void wait_for_any(std::span<Waitable> watched, Instant deadline) {
  using std::chrono::nanoseconds;
  constexpr Seconds kLongestWait = std::chrono::hours(24);
  const auto wait = ceil<nanoseconds>(std::clamp(deadline - now(), Seconds(0), kLongestWait));
  const timespec timeout{.tv_sec = wait.count() / std::nano::den,
                         .tv_nsec = wait.count() % std::nano::den};
  std::vector<pollfd> events;
  for (const Waitable& one : watched) {
    events.push_back({one.handle != nullptr ? one.handle->get() : -1,
                      static_cast<short>(one.or_writable ? POLLIN | POLLOUT : POLLIN), 0});
  }
  if (ppoll(events.data(), events.size(), &timeout, nullptr) < 0 && errno != EINTR) {
    throw_errno("cannot wait for events");
  }
  for (std::size_t i = 0; i < events.size(); ++i) watched[i].ready = events[i].revents != 0;
}

bool wait_for(Waitable watched, Instant deadline) {
  wait_for_any({&watched, 1}, deadline);
  return watched.ready;
}

}  // namespace ebbwork
