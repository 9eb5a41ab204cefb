#pragma once

#include <functional>

#include "src/base/non_copyable.h"

namespace ebbwork {

// Marks a place where the calling thread may be held for a while, to keep a throttle smooth. Call
// it now and then in anything that can take over 10 ms in one go, and never with a lock held.
// It costs one look at the clock. It throws if the work's task has ended, so that a long piece of
// work ends too.
void yield();

// While this lives, yield() on its thread calls `hook`. Whatever runs an app makes one.
class YieldHook : NonCopyable {
public:
  explicit YieldHook(std::function<void()> hook);
  ~YieldHook();

private:
  std::function<void()> hook_;
};

// The names of release 0.1.
[[deprecated("use yield")]] inline void give_way() {
  yield();
}
using GiveWayHook [[deprecated("use YieldHook")]] = YieldHook;

}  // namespace ebbwork
