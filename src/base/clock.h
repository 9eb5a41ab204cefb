#pragma once

#include <chrono>
#include <ctime>

namespace ebbwork {

using Seconds = std::chrono::duration<double>;
using Instant = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

inline constexpr Instant kNever = Instant::max();

inline Instant now() {
  return std::chrono::steady_clock::now();
}

// The CPU time that the calling thread has used.
inline Seconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace ebbwork
