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

WallTime local_time_on(WallTime time, int days_later, Seconds time_of_day) {
  std::tm parts = local_time(time);
  const auto seconds = static_cast<int>(time_of_day.count());
  parts.tm_mday += days_later;
  parts.tm_hour = seconds / 3600;
  parts.tm_min = seconds / 60 % 60;
  parts.tm_sec = seconds % 60;
  parts.tm_isdst = -1;
  return WallTime(Seconds(static_cast<double>(std::mktime(&parts))));
}

Seconds thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

Seconds process_cpu_time() {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

}  // namespace ebbwork
