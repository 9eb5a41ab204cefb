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
std::tm local_time(WallTime time);

// When the local clock shows that time of day, so many days after the day of `time`.
WallTime local_time_on(WallTime time, int days_later, Seconds time_of_day = {});

// The CPU time that the calling thread has used, and that its whole process has.
Seconds thread_cpu_time();
Seconds process_cpu_time();

}  // namespace ebbwork
