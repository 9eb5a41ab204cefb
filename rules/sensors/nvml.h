#pragma once

#include <string>

#include "ebbwork/rules/sensors/sensors.h"

namespace ebbwork::rules {

// NVIDIA's own driver puts no sensors in /sys. Its management library is loaded at the first call,
// if it is installed; otherwise every reading is kUnknown.
double read_nvml(const std::string& pci_address, Sensor sensor);

}  // namespace ebbwork::rules
