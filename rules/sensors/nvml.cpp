#include "ebbwork/rules/sensors/nvml.h"

#include <dlfcn.h>

#include <array>

#include "ebbwork/base/clock.h"

namespace ebbwork::rules {
namespace {

// Every function of the library returns 0 for success.
template <class... Arguments>
bool call_nvml(void* library, const char* name, Arguments... arguments) {
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

// It stays loaded, as its threads may outlive a shutdown. The driver may come later than ebbwork.
void* loaded_nvml() {
  thread_local void* library = nullptr;
  thread_local Instant next_try = Instant::min();
  if (library == nullptr && now() >= next_try) {
    next_try = now() + std::chrono::minutes(1);
    void* const opened = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (call_nvml(opened, "nvmlInit_v2")) library = opened;
  }
  return library;
}

}  // namespace

double read_nvml(const std::string& pci_address, Sensor sensor) {
  void* const library = loaded_nvml();
  void* gpu = nullptr;
  if (!call_nvml(library, "nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu)) {
    return kUnknown;
  }
  // Utilisation comes as two figures: the cores', then the memory's.
  std::array<unsigned, 2> figures{};
  if (sensor == Sensor::kGpuPower) {
    return call_nvml(library, "nvmlDeviceGetPowerUsage", gpu, figures.data()) ? figures[0] / 1e3
                                                                              : kUnknown;
  }
  constexpr int kDieSensor = 0;
  const bool read =
      sensor == Sensor::kGpuLoad
          ? call_nvml(library, "nvmlDeviceGetUtilizationRates", gpu, figures.data())
          : call_nvml(library, "nvmlDeviceGetTemperature", gpu, kDieSensor, figures.data());
  return read ? figures[0] : kUnknown;
}

}  // namespace ebbwork::rules
