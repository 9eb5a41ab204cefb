#include "src/arrays/opencl/device_list.h"

#include "src/base/lists.h"

namespace ebbwork::arrays {

DeviceList::DeviceList(const opencl::Discovery& found)
    : gpu_list_(find_gpus("/sys"),
                {transformed(found.devices, &opencl::Device::gpu), found.errors}) {
  for (int number = 0; const gpu::GpuList::Entry& entry : gpu_list_.entries()) {
    for (const opencl::Device& device : found.devices) {
      if (entry.device && entry.device->place == device.gpu.place) usable_.emplace(number, device);
    }
    ++number;
  }
}

const opencl::Device& DeviceList::at(int number) const {
  return usable_.at(gpu_list_.usable(std::to_string(number), "the GPU's number"));
}

const opencl::Device* DeviceList::best_gpu() const {
  const opencl::Device* best = nullptr;
  for (const auto& [number, device] : usable_) {
    if (device.gpu.is_cpu) continue;
    if (best == nullptr || device.gpu.memory_bytes > best->gpu.memory_bytes) best = &device;
  }
  return best;
}

}  // namespace ebbwork::arrays
