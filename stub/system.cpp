#include "stub/system.h"

#include <array>
#include <thread>

namespace ebbwork::stub {

void RealSystem::sleep(Seconds time) {
  std::this_thread::sleep_for(time);
}

void RealSystem::wait(std::vector<pollfd> events, Instant deadline) {
  events.push_back(readable(stop_signals_.fd()));
  events.push_back(readable(pause_signal_.fd()));
  wait_for_any(events, deadline);
}

void RealSystem::wait_for_stop_signal(Instant deadline) {
  std::array events = {readable(stop_signals_.fd())};
  wait_for_any(events, deadline);
}

}  // namespace ebbwork::stub
