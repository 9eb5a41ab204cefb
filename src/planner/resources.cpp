#include "src/planner/resources.h"

#include <sys/eventfd.h>

#include <array>
#include <thread>

#include "src/platform/memory.h"

namespace ebbwork::planner {

void require_spare_resources() try {
  // The pages are never touched, so they count against limits but take no memory.
  const Pages memory(std::size_t{64} << 20);
  std::array<Fd, 8> descriptors;
  for (Fd& one : descriptors) one = Fd::checked(eventfd(0, EFD_CLOEXEC), "cannot open a file");
  // A thread counts as a process.
  std::thread([] {}).join();
} catch (const std::exception& error) {
  throw TransientError(
      fmt::format("a trial has failed while resources are short: {}", error.what()));
}

}  // namespace ebbwork::planner
