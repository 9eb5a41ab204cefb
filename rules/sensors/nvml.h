#pragma once

#include <string>

#include "rules/sensors/sensors.h"
#include "src/platform/library.h"

namespace ebbwork::rules {

// A session with NVIDIA's management library, since NVIDIA's own driver puts no sensors in /sys. A
// GPU that has been read cannot sleep until the session ends.
class Nvml {
public:
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  // False if the library or the driver is missing. Every reading is then kUnknown.
  [[nodiscard]] bool works() const { return works_; }

  // For the three GPU sensors.
  [[nodiscard]] double read(const std::string& pci_address, Sensor sensor) const;

private:
  Library library_{"libnvidia-ml.so.1"};
  bool works_;
};

}  // namespace ebbwork::rules
