#include "ebbwork/rules/sensors/machine.h"

#include <unistd.h>

#include "ebbwork/rules/sensors/idle.h"
#include "ebbwork/rules/sensors/kernel_files.h"
#include "ebbwork/rules/sensors/power_supply.h"

namespace ebbwork::rules {
namespace {

// Drivers come and go.
constexpr Seconds kSearchInterval{60};

// Each is a little under a whole number of evaluations.
Seconds shelf_life(Sensor sensor) {
  switch (sensor) {
    case Sensor::kGranted:
    case Sensor::kTime:
    case Sensor::kWeekday:
      return Seconds(0);
    case Sensor::kIdleTime:
      return Seconds(0.45);
    case Sensor::kCores:
    case Sensor::kBatteryCharge:
      return Seconds(9.9);
    case Sensor::kOnBattery:
    case Sensor::kFanSpeed:
      return Seconds(1.9);
    default:
      return Seconds(0.9);
  }
}

}  // namespace

Machine::Machine(const fs::path& root)
    : root_(root), sys_(root / "sys"), processes_(root / "proc") {}

double Machine::running(const std::string& pattern) {
  processes_.refresh(moment_.time);
  return processes_.running(pattern);
}

double Machine::read(Sensor sensor, std::optional<int> gpu) {
  const auto [entry, is_new] = readings_.try_emplace({sensor, gpu});
  Cached<double>& reading = entry->second;
  if (moment_.time < reading.expiry) return reading.value;
  reading = {measure(sensor, gpu), moment_.time + shelf_life(sensor)};
  if (is_new && (sensor == Sensor::kCpuLoad || sensor == Sensor::kCpuPower)) {
    warm_at_ = reading.expiry = moment_.time + kFirstRateInterval;
  }
  return reading.value;
}

double Machine::measure(Sensor sensor, std::optional<int> gpu) {
  switch (sensor) {
    case Sensor::kGranted:
      return moment_.granted_cpus;
    case Sensor::kCores:
      return static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
    case Sensor::kTime: {
      const std::tm clock = local_time(moment_.wall);
      return 3600 * clock.tm_hour + 60 * clock.tm_min;
    }
    case Sensor::kWeekday:
      return (local_time(moment_.wall).tm_wday + 6) % 7;
    case Sensor::kIdleTime:
      return idle_seconds(root_, moment_.wall);
    case Sensor::kOnBattery:
      return on_battery(sys_);
    case Sensor::kBatteryCharge:
      return battery_percent(sys_);
    case Sensor::kCpuTemperature:
      return highest_celsius(channels(sensor, cpu_thermometers));
    case Sensor::kFanSpeed:
      return highest_rpm(channels(sensor, fans));
    case Sensor::kPowerDraw:
      return highest(total_watts(channels(sensor, machine_power_meters)), battery_watts(sys_));
    case Sensor::kCpuPower:
      return highest(total_watts(channels(sensor, cpu_power_meters)),
                     energy_.watts(sys_, moment_.time));
    case Sensor::kCpuLoad:
      processes_.refresh(moment_.time);
      return cpu_load_.percent(root_ / "proc", processes_.background_cpu_time());
    case Sensor::kFreeMemory:
      return available_bytes(root_ / "proc");
    default:
      return measure_gpus(sensor, gpu);
  }
}

double Machine::measure_gpus(Sensor sensor, std::optional<int> gpu) {
  if (moment_.time >= gpus_.expiry) gpus_ = {find_gpus(sys_), moment_.time + kSearchInterval};
  double value = kUnknown;
  for (int number = 0; const Gpu& one : gpus_.value) {
    if (gpu.value_or(number) == number) value = highest(value, read_gpu(one, sensor));
    ++number;
  }
  return value;
}

const Channels& Machine::channels(Sensor sensor, Channels (*find)(const fs::path&)) {
  Cached<Channels>& found = channels_[sensor];
  if (moment_.time >= found.expiry) found = {find(sys_), moment_.time + kSearchInterval};
  return found.value;
}

}  // namespace ebbwork::rules
