// The facts that rules can read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rules/language/values.h"

namespace ebbwork::rules {

enum class Sensor : std::uint8_t {
  kGranted,
  kCores,
  kTime,
  kWeekday,
  kIdleTime,
  kOnBattery,
  kBatteryCharge,
  kCpuTemperature,
  kFanSpeed,
  kPowerDraw,
  kCpuPower,
  kCpuLoad,
  kFreeMemory,
  kGpuTemperature,
  kGpuPower,
  kGpuLoad,
};

struct SensorInfo {
  Sensor sensor;
  std::string_view name;
  Type type;
  bool per_gpu = false;
  std::string_view needs = {};  // if it is often missing where it could be had
};

// In the order of the enumeration.
std::span<const SensorInfo> all_sensors();

// In any letter case; null if there is none.
const SensorInfo* find_sensor(std::string_view name);

inline constexpr int kHighestGpuNumber = 63;

class Sensors {
public:
  Sensors() = default;
  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;
  virtual ~Sensors() = default;

  // May be kUnknown. Without a GPU's number, a GPU sensor gives the highest reading of any.
  virtual double read(Sensor sensor, std::optional<int> gpu) = 0;

  // 1, 0 or kUnknown.
  virtual double running(const std::string& pattern) = 0;
};

}  // namespace ebbwork::rules
