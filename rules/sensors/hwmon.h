// Temperatures, fans and power meters. See the kernel's ABI/testing/sysfs-class-hwmon,
// sysfs-class-thermal and sysfs-class-powercap.
#pragma once

#include <map>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::rules {

// Files that each hold one reading.
using Channels = std::vector<fs::path>;

// These find them under `sys`, the path of /sys.
Channels cpu_thermometers(const fs::path& sys);
Channels fans(const fs::path& sys);  // but for those of GPUs, which a reading may wake
Channels machine_power_meters(const fs::path& sys);
Channels cpu_power_meters(const fs::path& sys);

// These find them in one chip's folder.
Channels thermometers_of(const fs::path& chip);
Channels power_meter_of(const fs::path& chip);
Channels fans_of(const fs::path& chip);

// These read them. Channels that fail are passed over.
double highest_celsius(const Channels& thermometers);
double highest_rpm(const Channels& fans);
double total_watts(const Channels& meters);

// The counters of the energy that processors have used. Most kernels let only root read them.
class EnergyCounters {
public:
  // Since the last call; kUnknown the first time.
  double watts(const fs::path& sys, Instant time);

private:
  std::map<fs::path, double> microjoules_;
  Instant time_;
};

}  // namespace ebbwork::rules
