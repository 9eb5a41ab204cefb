#include "src/arrays/gpu.h"

#include "src/arrays/opencl/backend.h"
#include "src/arrays/opencl/device_list.h"

namespace ebbwork::arrays {

Gpu::Gpu(Use use) : Gpu(std::nullopt, use) {}

Gpu::Gpu(int number, Use use) : Gpu(std::optional(number), use) {}

Gpu::Gpu(std::optional<int> number, Use use) {
  const DeviceList list;
  if (const opencl::Device* const device = number ? &list.at(*number) : list.best_gpu())
    backend_ = std::make_shared<OpenclBackend>(*device, use, planner::Effort::kQuick);
  scope_ = std::make_unique<BackendScope>(backend_);
}

Gpu::~Gpu() = default;

std::string Gpu::name() const {
  return backend_ ? backend_->queue().gpu().name : "";
}

std::uint64_t Gpu::copies() const {
  return backend_ ? backend_->queue().copies() : 0;
}

}  // namespace ebbwork::arrays
