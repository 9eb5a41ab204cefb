// The first OpenCL device, for the tests of kernels.
#pragma once

#include "src/device/opencl/queue.h"

namespace ebbwork::test {

// It is never closed, because drivers crash in their own clean-up.
inline opencl::Context& opencl_device() {
  static auto* const instance = new opencl::Context(opencl::discover().devices.at(0), {});
  return *instance;
}

inline bool is_simulated() {
  return opencl_device().gpu().name.starts_with("Oclgrind");
}

// It has guards, except under Oclgrind, which has a bounds check of its own.
inline opencl::Queue guarded_queue() {
  using enum opencl::Queue::Guards;
  return opencl::Queue(opencl_device(), is_simulated() ? kOff : kOn);
}

}  // namespace ebbwork::test
