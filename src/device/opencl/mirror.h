#pragma once

#include <map>
#include <mutex>
#include <utility>

#include "src/device/opencl/queue.h"

namespace ebbwork::opencl {

// The device's copies of host memory that never changes. Any queue of one context may use it.
class Mirror {
public:
  // Returns the copy of those values. It uploads them the first time that this range is asked for.
  template <class T>
  const Buffer& of(std::span<const T> values, Queue& queue) {
    const std::scoped_lock lock(mutex_);
    Buffer& copy = copies_[{values.data(), values.size_bytes()}];
    if (!copy.memory) copy = queue.upload(std::as_bytes(values));
    return copy;
  }

private:
  std::mutex mutex_;
  std::map<std::pair<const void*, std::size_t>, Buffer> copies_;
};

}  // namespace ebbwork::opencl
