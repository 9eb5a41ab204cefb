// Tells a stub that its task crashed the dispatcher. Every stub sees the dispatcher go, but only
// the crashing thread knows whose code it was running.
#pragma once

#include "src/base/non_copyable.h"
#include "src/platform/event.h"

namespace ebbwork {

// Makes CrashAttribution work. Call it once. The process still dies of a crash.
void attribute_crashes();

// While it lives, a crash of the calling thread signals the event with a code for describe_crash().
// The event must outlive it.
class CrashAttribution : NonCopyable {
public:
  explicit CrashAttribution(const Event& event);
  ~CrashAttribution();

private:
  const Event* outer_;
};

}  // namespace ebbwork
