#pragma once

#include <map>

#include "src/arrays/batch_operations.h"
#include "src/device/opencl/queue.h"

namespace ebbwork::arrays {

// Runs users' generators on one queue, each compiled when it is first used.
class Generators {
public:
  // The queue outlives it.
  explicit Generators(opencl::Queue& queue) : queue_(&queue) {}

  // `given` may be null. Throws Error, with the generator's name, if that does not compile.
  opencl::Buffer run(const detail::Filling& filling, const opencl::Buffer& given);

private:
  opencl::Kernel& kernel_for(const detail::Filling& filling);

  opencl::Queue* queue_;
  std::map<std::pair<std::string_view, bool>, opencl::Kernel> kernels_;  // by body and type
};

}  // namespace ebbwork::arrays
