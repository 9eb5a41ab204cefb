#pragma once

#include <map>
#include <optional>

#include "rules/sensors/nvml.h"
#include "src/platform/clock.h"
#include "src/platform/pci_gpus.h"

namespace ebbwork::rules {

// Reads one GPU without waking it or keeping it awake.
//
// The kernel powers a secondary GPU down once nothing has used it for some seconds, and a reading
// counts as a use. So such a GPU is not read while it sleeps, and only seldom while it is idle.
class GpuSensors {
public:
  explicit GpuSensors(PciGpu gpu) : gpu_(std::move(gpu)) {}

  // For the three GPU sensors, and for Sensor::kFanSpeed.
  double read(Sensor sensor, Instant time);

  // Several times the 5 s after which amdgpu suspends a GPU.
  static constexpr Seconds kIdleInterval{20};

private:
  [[nodiscard]] bool may_sleep() const;
  double ask_driver(Sensor sensor, Instant time);

  PciGpu gpu_;
  std::optional<Nvml> nvml_;
  Instant next_nvml_try_ = Instant::min();

  // Of a GPU that may sleep, all taken at one time.
  std::map<Sensor, double> readings_;
  Instant next_readings_ = Instant::min();
};

}  // namespace ebbwork::rules
