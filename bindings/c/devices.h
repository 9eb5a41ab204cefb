#pragma once

#include <memory>
#include <mutex>

#include "bindings/c/ebbwork.h"
#include "src/arrays/opencl/backend.h"

namespace ebbwork::bindings {

// An open device, which its handle and its arrays share.
class Device : NonCopyable {
public:
  explicit Device(const opencl::Device& device);

  // Hold this while using the backend, or any storage on it. It throws Error in a forked process.
  [[nodiscard]] std::unique_lock<std::mutex> lock();

  [[nodiscard]] const std::shared_ptr<arrays::OpenclBackend>& backend() const { return backend_; }

private:
  std::shared_ptr<arrays::OpenclBackend> backend_;
  std::mutex mutex_;
};

// Whether this process was forked from one that had used OpenCL. A driver's threads do not survive
// a fork, so it would wait for them for ever, even to free something.
bool has_lost_opencl();

}  // namespace ebbwork::bindings

struct ebbwork_device {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<ebbwork::bindings::Device> device;
};
