#pragma once

#include <map>
#include <vector>

#include "src/device/opencl/discovery.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::arrays {

// The OpenCL devices that this process can open, by their numbers in `ebbwork devices`.
class DeviceList {
public:
  DeviceList() : DeviceList(opencl::discover()) {}

  // The numbers of all that can be used. GPUs come before CPUs, and then more memory before less.
  [[nodiscard]] std::vector<int> ranked() const;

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
