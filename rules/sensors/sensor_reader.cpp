#include "rules/sensors/sensor_reader.h"

#include "rules/sensors/battery.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

// Drivers come and go.
constexpr Seconds kSearchInterval{60};

}  // namespace

SensorReader::SensorReader(const fs::path& root)
    : root_(root), sys_(root / "sys"), processes_(root / "proc") {}

double SensorReader::running(const std::string& pattern, Instant time) {
  processes_.refresh(time);
  return processes_.running(pattern);
}

double SensorReader::read(Sensor sensor, std::optional<int> gpu, Instant time, WallTime wall) {
  switch (sensor) {
    case Sensor::kIdleTime:
      return idle_time_.seconds(root_, wall);
    case Sensor::kOnBattery:
      return on_battery(sys_);
    case Sensor::kBatteryCharge:
      return battery_percent(sys_);
    case Sensor::kCpuTemperature:
      return highest_celsius(channels(sensor, cpu_thermometers, time));
    case Sensor::kFanSpeed:
      return highest(highest_rpm(channels(sensor, fans, time)), read_gpus(sensor, gpu, time));
    case Sensor::kPowerDraw:
      return highest(total_watts(channels(sensor, machine_power_meters, time)),
                     battery_watts(sys_));
    case Sensor::kCpuPower:
      return highest(total_watts(channels(sensor, cpu_power_meters, time)),
                     energy_.watts(sys_, time));
    case Sensor::kCpuLoad:
      processes_.refresh(time);
      return cpu_load_.percent(root_ / "proc", processes_.background_cpu_time());
    default:
      return read_gpus(sensor, gpu, time);
  }
}

double SensorReader::read_gpus(Sensor sensor, std::optional<int> gpu, Instant time) {
  if (time >= gpus_.expiry) gpus_ = {find_gpus(sys_), time + kSearchInterval};
  double value = kUnknown;
  for (int number = 0; const PciGpu& one : gpus_.value) {
    if (gpu.value_or(number) == number) {
      value = highest(value,
                      gpu_sensors_.try_emplace(one.folder, one).first->second.read(sensor, time));
    }
    ++number;
  }
  return value;
}

const Channels& SensorReader::channels(Sensor sensor, Channels (*find)(const fs::path&),
                                       Instant time) {
  Found<Channels>& found = channels_[sensor];
  if (time >= found.expiry) found = {find(sys_), time + kSearchInterval};
  return found.value;
}

}  // namespace ebbwork::rules
