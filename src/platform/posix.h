// Helpers for the files of this folder alone.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <ctime>
#include <initializer_list>

#include "src/platform/fd.h"

namespace ebbwork {

// The signals that a process brings on itself. Any other comes from outside.
inline constexpr std::array kCrashes = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGTRAP};

// The descriptor of a child's first socket. Any others follow it.
inline constexpr int kFirstSocket = 3;

inline std::chrono::nanoseconds duration_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Zero for the clock of a process or thread that has ended.
inline std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return duration_of(time);
}

// Blocks those signals, and returns a handle from which they can be read.
Fd watch_signals(std::initializer_list<int> numbers);

}  // namespace ebbwork
