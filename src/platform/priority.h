// How ebbwork's processes keep out of the volunteer's way, and the BOINC client's.
#pragma once

#include <cstdint>
#include <thread>

#include "src/platform/clock.h"

namespace ebbwork {

enum class Priority : std::uint8_t { kIdle, kLow, kNormal };

// Sets this process's priority against other sessions, which may take a moment. Call it from a
// thread whose own priority is untouched.
void set_session_priority(Priority priority);

// Sets the calling thread's priority for good: an unprivileged thread cannot raise it again.
void set_thread_priority(Priority priority);

// Gives the calling thread, and those that it starts, at most the priority of BOINC's GPU tasks.
void take_gpu_task_priority();

// Gives idle priority to every thread that this process has.
void set_all_threads_idle();

// Names the calling thread. The first thread's name is its process's, and the BOINC client takes a
// process for foreign load unless that has "boinc" in it.
void name_this_thread(const char* name);

// A thread that is never waited for. These functions may be called only until it has ended.
class DetachedThread {
public:
  explicit DetachedThread(std::thread thread) : handle_(thread.native_handle()) { thread.detach(); }

  void rename(const char* name) const;
  [[nodiscard]] Seconds cpu_time() const;

private:
  std::thread::native_handle_type handle_;
};

}  // namespace ebbwork
