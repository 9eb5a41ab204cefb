#include "rules/sensors/nvml.h"

#include <array>

namespace ebbwork::rules {
namespace {

constexpr int kNvmlSuccess = 0;

}  // namespace

Nvml::Nvml() : works_(library_.call("nvmlInit_v2") == kNvmlSuccess) {}

Nvml::~Nvml() {
  if (works_) library_.call("nvmlShutdown");
}

double Nvml::read(const std::string& pci_address, Sensor sensor) const {
  void* gpu = nullptr;
  if (!works_ || library_.call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu) !=
                     kNvmlSuccess) {
    return kUnknown;
  }
  const auto figure = [&](const char* function, auto... options) {
    // Utilisation comes as two figures: the cores', then the memory's.
    std::array<unsigned, 2> figures{};
    return library_.call(function, gpu, options..., figures.data()) == kNvmlSuccess ? figures[0]
                                                                                    : kUnknown;
  };
  constexpr int kDieSensor = 0;
  switch (sensor) {
    case Sensor::kGpuPower:
      return figure("nvmlDeviceGetPowerUsage") / 1e3;
    case Sensor::kGpuLoad:
      return figure("nvmlDeviceGetUtilizationRates");
    default:
      return figure("nvmlDeviceGetTemperature", kDieSensor);
  }
}

}  // namespace ebbwork::rules
