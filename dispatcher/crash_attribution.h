// Tells a stub that its task crashed the dispatcher. Every stub sees the dispatcher go, but only
// the crashing thread knows whose code it was running.
#pragma once

#include <memory>

#include "src/base/fd.h"

namespace ebbwork::dispatcher {

// The eventfd that came with a task's Start. It may be null.
using CrashNote = std::shared_ptr<const Fd>;

// Call once. The process still dies of a crash as it would have done.
void note_crashes();

// While it lives, a crash of the calling thread is written to the note, which must outlive it.
class CrashAttribution {
public:
  explicit CrashAttribution(const CrashNote& note);
  CrashAttribution(const CrashAttribution&) = delete;
  CrashAttribution& operator=(const CrashAttribution&) = delete;
  ~CrashAttribution();

private:
  int outer_;
};

}  // namespace ebbwork::dispatcher
