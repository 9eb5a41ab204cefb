#include "src/arrays/gpu.h"

#include "src/arrays/opencl/backend.h"
#include "src/base/lists.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::arrays {
namespace {

std::optional<opencl::Device> choose_device(std::optional<int> number) {
  const opencl::Discovery found = opencl::discover();
  const gpu::GpuList gpu_list(find_gpus("/sys"),
                              {transformed(found.devices, &opencl::Device::gpu), found.errors});

  std::optional<device::Gpu> chosen;
  if (number) {
    chosen =
        gpu_list.entries().at(gpu_list.usable(std::to_string(*number), "the GPU's number")).device;
  }
  for (const auto& [card, device, unusable] : gpu_list.entries()) {
    if (number || !device || device->is_cpu) continue;
    if (!chosen || device->memory_bytes > chosen->memory_bytes) chosen = device;
  }
  for (const opencl::Device& device : found.devices) {
    if (chosen && device.gpu.place == chosen->place) return device;
  }
  return std::nullopt;
}

}  // namespace

Gpu::Gpu(Use use) : Gpu(std::nullopt, use) {}

Gpu::Gpu(int number, Use use) : Gpu(std::optional(number), use) {}

Gpu::Gpu(std::optional<int> number, Use use) {
  if (const std::optional<opencl::Device> device = choose_device(number)) {
    backend_ = std::make_shared<OpenclBackend>(*device, use);
  }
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
