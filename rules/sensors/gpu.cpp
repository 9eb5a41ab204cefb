// See the kernel's ABI/testing/sysfs-devices-power.
#include "rules/sensors/gpu.h"

#include "rules/sensors/hwmon.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

double read_chip(const fs::path& chip, Sensor sensor) {
  if (sensor == Sensor::kGpuPower) return total_watts(power_meter_of(chip));
  if (sensor == Sensor::kFanSpeed) return highest_rpm(fans_of(chip));
  return highest_celsius(thermometers_of(chip));
}

double read_from_sys(const PciGpu& gpu, Sensor sensor) {
  if (sensor == Sensor::kGpuLoad) return read_number(gpu.folder / "gpu_busy_percent");
  double value = kUnknown;
  for (const fs::path& chip : entries_of(gpu.folder / "hwmon")) {
    value = highest(value, read_chip(chip, sensor));
  }
  return value;
}

}  // namespace

double GpuSensors::read(Sensor sensor, Instant time) {
  using enum Sensor;
  if (is_among(read_line(gpu_.folder / "power/runtime_status"), "suspended suspending")) {
    // Whatever wakes it has work for it.
    next_readings_ = Instant::min();
    return sensor == kGpuLoad ? 0 : kUnknown;
  }
  if (!may_sleep()) return ask_driver(sensor, time);
  if (time >= next_readings_) {
    for (const Sensor one : {kGpuLoad, kGpuTemperature, kGpuPower, kFanSpeed}) {
      readings_[one] = ask_driver(one, time);
    }
    const bool busy = readings_[kGpuLoad] > 0;
    next_readings_ = time + (busy ? Seconds(0.5) : kIdleInterval);
    if (!busy) nvml_.reset();
  }
  return readings_.at(sensor);
}

// The GPU that showed the boot screen drives a display, which keeps it awake anyway.
bool GpuSensors::may_sleep() const {
  return read_line(gpu_.folder / "power/control") == "auto" &&
         read_line(gpu_.folder / "boot_vga") != "1";
}

double GpuSensors::ask_driver(Sensor sensor, Instant time) {
  const double value = read_from_sys(gpu_, sensor);
  if (known(value) || gpu_.vendor != PciGpu::Vendor::kNvidia || sensor == Sensor::kFanSpeed)
    return value;
  // The driver may come later than ebbwork.
  if (!nvml_ && time >= next_nvml_try_ && !nvml_.emplace().works()) {
    nvml_.reset();
    next_nvml_try_ = time + std::chrono::minutes(1);
  }
  return nvml_ ? nvml_->read(gpu_.address(), sensor) : kUnknown;
}

}  // namespace ebbwork::rules
