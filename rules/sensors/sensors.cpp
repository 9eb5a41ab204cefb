#include "rules/sensors/sensors.h"

#include <algorithm>
#include <array>

#include "src/base/text.h"

namespace ebbwork::rules {

std::span<const SensorInfo> all_sensors() {
  static constexpr auto kSensors = std::to_array<SensorInfo>({
      {Sensor::kGranted, "granted", Type::kNumber},
      {Sensor::kCores, "cores", Type::kNumber},
      {Sensor::kTime, "time", Type::kTime},
      {Sensor::kWeekday, "weekday", Type::kDay},
      {Sensor::kIdleTime, "idleTime", Type::kDuration, false,
       "a desktop that has told logind that it was idle, or the idle_detect daemon"},
      {Sensor::kOnBattery, "onBattery", Type::kTruth},
      {Sensor::kBatteryCharge, "batteryCharge", Type::kNumber},
      {Sensor::kCpuTemperature, "cpuTemperature", Type::kNumber},
      {Sensor::kFanSpeed, "fanSpeed", Type::kNumber},
      {Sensor::kPowerDraw, "powerDraw", Type::kNumber},
      {Sensor::kCpuPower, "cpuPower", Type::kNumber, false,
       "read access to energy_uj in /sys/class/powercap"},
      {Sensor::kCpuLoad, "cpuLoad", Type::kNumber},
      {Sensor::kFreeMemory, "freeMemory", Type::kSize},
      {Sensor::kGpuTemperature, "gpuTemperature", Type::kNumber, true},
      {Sensor::kGpuPower, "gpuPower", Type::kNumber, true},
      {Sensor::kGpuLoad, "gpuLoad", Type::kNumber, true},
  });
  return kSensors;
}

const SensorInfo* find_sensor(std::string_view name) {
  const auto found = std::ranges::find(all_sensors(), to_lower(name),
                                       [](const SensorInfo& info) { return to_lower(info.name); });
  return found != all_sensors().end() ? &*found : nullptr;
}

}  // namespace ebbwork::rules
