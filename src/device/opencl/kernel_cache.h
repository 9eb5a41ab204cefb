#pragma once

#include <map>

#include "src/device/opencl/queue.h"

namespace ebbwork::opencl {

// Kernels for one queue, each compiled when it is first asked for. The queue's Context keeps the
// compiled programs, in memory and on disk. A Kernel learns how to size its launches, so work of
// another shape needs a cache of its own.
class KernelCache {
public:
  // The queue must outlive it.
  explicit KernelCache(Queue& queue) : queue_(&queue) {}

  [[nodiscard]] Queue& queue() const { return *queue_; }

  // The arguments are those of Kernel and Context::program().
  Kernel& get(const char* name, std::size_t items, std::initializer_list<std::string_view> sources,
              const std::string& options);

private:
  Queue* queue_;
  std::map<std::uint64_t, Kernel> kernels_;  // by a hash of those arguments
};

}  // namespace ebbwork::opencl
