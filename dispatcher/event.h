#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>

#include "src/base/fd.h"

namespace ebbwork::dispatcher {

// One thread's way to wake another. Ringing never blocks.
class Event {
public:
  explicit Event(int flags = 0)
      : fd_(Fd::checked(eventfd(0, EFD_CLOEXEC | flags), "cannot create an event")) {}

  void ring() const { eventfd_write(fd_.get(), 1); }

  // Blocks, unless the bell was made with EFD_NONBLOCK.
  void answer() const {
    eventfd_t rings = 0;
    TEMP_FAILURE_RETRY(eventfd_read(fd_.get(), &rings));
  }

  // Readable while it is ringing.
  [[nodiscard]] int fd() const { return fd_.get(); }

private:
  Fd fd_;
};

}  // namespace ebbwork::dispatcher
