#pragma once

#include <chrono>
#include <ctime>

namespace ebbwork {

using Seconds = std::chrono::duration<double>;
using Instant = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

// The calendar's time, which the user can set and which goes on while the machine sleeps.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Seconds>;

inline constexpr Instant kNever = Instant::max();

inline Instant now() {
  return std::chrono::steady_clock::now();
}

inline WallTime wall_time() {
  return std::chrono::system_clock::now();
}

// In the time zone that the machine has now.
inline std::tm local_time(WallTime time) {
  const auto seconds = static_cast<std::time_t>(time.time_since_epoch().count());
  std::tm parts{};
  tzset();
  localtime_r(&seconds, &parts);
  return parts;
}

inline Seconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// The CPU time that the calling thread has used.
inline Seconds thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace ebbwork
