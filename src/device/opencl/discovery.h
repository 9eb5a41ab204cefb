#pragma once

#include <string>
#include <vector>

#include "src/device/gpu.h"
#include "src/device/opencl/api.h"

namespace ebbwork::opencl {

struct Device {
  cl_device_id id = nullptr;
  device::Gpu gpu;
};

struct Discovery {
  std::vector<Device> devices;
  std::vector<std::string> errors;  // why there are no more
};

// Asks every driver for its devices, unusable ones too, and opens none. It may set an environment
// variable, so call it before any thread starts.
Discovery discover();

}  // namespace ebbwork::opencl
