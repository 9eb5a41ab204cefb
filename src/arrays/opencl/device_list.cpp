#include "src/arrays/opencl/device_list.h"

#include <algorithm>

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

std::vector<int> DeviceList::ranked() const {
  std::vector<int> numbers = transformed(usable_, [](const auto& entry) { return entry.first; });
  std::ranges::stable_sort(numbers, std::greater(), [this](int number) {
    const device::Gpu& gpu = usable_.at(number).gpu;
    return std::pair(!gpu.is_cpu, gpu.memory_bytes);
  });
  return numbers;
}

const opencl::Device* DeviceList::best_gpu() const {
  if (usable_.empty()) return nullptr;
  const opencl::Device& best = usable_.at(ranked().front());
  return best.gpu.is_cpu ? nullptr : &best;
}

}  // namespace ebbwork::arrays
