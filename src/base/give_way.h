#pragma once

#include <functional>

namespace ebbwork {

// Marks a place where the calling thread may be held for a while, to keep a throttle smooth. Call
// it now and then in anything that can take over 10 ms in one go, and never with a lock held.
// It costs one look at the clock. It throws if the work's task has ended, so that a long piece of
// work ends too.
void give_way();

// For what runs an app: while this lives, give_way() on its thread calls `hook`.
class GiveWayHook {
public:
  explicit GiveWayHook(std::function<void()> hook);
  GiveWayHook(const GiveWayHook&) = delete;
  GiveWayHook& operator=(const GiveWayHook&) = delete;
  ~GiveWayHook();

private:
  std::function<void()> hook_;
};

}  // namespace ebbwork
