#pragma once

#include <map>
#include <optional>
#include <string>

#include "rules/sensors/gpu.h"
#include "rules/sensors/hwmon.h"
#include "rules/sensors/idle_time.h"
#include "rules/sensors/load.h"
#include "rules/sensors/process_table.h"

namespace ebbwork::rules {

// Reads the sensors that can block: a driver may hang, and a command line may be in swap.
class SensorReader {
public:
  // `root` holds proc, sys, run and dev.
  explicit SensorReader(const fs::path& root);

  // As for Sensors.
  double read(Sensor sensor, std::optional<int> gpu, Instant time, WallTime wall);
  double running(const std::string& pattern, Instant time);

private:
  template <class T>
  struct Found {
    T value{};
    Instant expiry = Instant::min();
  };

  double read_gpus(Sensor sensor, std::optional<int> gpu, Instant time);
  const Channels& channels(Sensor sensor, Channels (*find)(const fs::path&), Instant time);

  fs::path root_;
  fs::path sys_;
  std::map<Sensor, Found<Channels>> channels_;
  Found<std::vector<PciGpu>> gpus_;
  std::map<fs::path, GpuSensors> gpu_sensors_;  // by folder
  ProcessTable processes_;
  CpuLoad cpu_load_;
  EnergyCounters energy_;
  IdleTime idle_time_;
};

}  // namespace ebbwork::rules
