#include "src/platform/clock.h"

#include "src/platform/posix.h"

namespace ebbwork {

std::tm local_time(WallTime time) {
  const auto seconds = static_cast<std::time_t>(time.time_since_epoch().count());
  std::tm parts{};
  tzset();
  localtime_r(&seconds, &parts);
  return parts;
}

Seconds thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

Seconds process_cpu_time() {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

}  // namespace ebbwork
