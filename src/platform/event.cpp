#include "src/platform/event.h"

#include <sys/eventfd.h>

namespace ebbwork {

Event Event::create() {
  Event event;
  event.handle_ = std::make_shared<Fd>(
      Fd::checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an event"));
  return event;
}

void Event::signal(std::uint64_t amount) const {
  if (handle_) eventfd_write(handle_->get(), amount);
}

std::uint64_t Event::take() const {
  eventfd_t sum = 0;
  return handle_ && eventfd_read(handle_->get(), &sum) == 0 ? sum : 0;
}

}  // namespace ebbwork
