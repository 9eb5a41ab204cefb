#pragma once

#include <map>

#include "src/device/opencl/discovery.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::arrays {

// The OpenCL devices that this process can open, by their numbers in `ebbwork devices`.
class DeviceList {
public:
  DeviceList() : DeviceList(opencl::discover()) {}

  [[nodiscard]] const std::map<int, opencl::Device>& usable() const { return usable_; }

  // Throws InputError, with the reason, if that device cannot be used.
  [[nodiscard]] const opencl::Device& at(int number) const;

  // The GPU with the most memory. It is null if there is none.
  [[nodiscard]] const opencl::Device* best_gpu() const;

private:
  explicit DeviceList(const opencl::Discovery& found);

  gpu::GpuList gpu_list_;
  std::map<int, opencl::Device> usable_;
};

}  // namespace ebbwork::arrays
