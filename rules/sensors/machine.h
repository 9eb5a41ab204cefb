#pragma once

#include <map>
#include <optional>
#include <utility>

#include "ebbwork/rules/sensors/gpus.h"
#include "ebbwork/rules/sensors/hwmon.h"
#include "ebbwork/rules/sensors/load.h"
#include "ebbwork/rules/sensors/process_table.h"

namespace ebbwork::rules {

// When the rules are evaluated, and for what pool.
struct Moment {
  double granted_cpus = 0;
  Instant time = now();
  WallTime wall = wall_time();
};

// The real sensors. Each is read only if a rule asks for it, and no more often than it changes. A
// reading can block for as long as a driver likes.
class Machine : public Sensors {
public:
  // `root` holds proc, sys and dev.
  explicit Machine(const fs::path& root = "/");

  // Readings are those of `moment`, until the next call.
  void advance(const Moment& moment) { moment_ = moment; }

  double read(Sensor sensor, std::optional<int> gpu) override;
  double running(const std::string& pattern) override;

  // A rate takes two looks. True from the first at such a sensor until kFirstRateInterval later.
  [[nodiscard]] bool warming_up() const { return moment_.time < warm_at_; }
  static constexpr Seconds kFirstRateInterval{0.25};

private:
  template <class T>
  struct Cached {
    T value{};
    Instant expiry = Instant::min();
  };

  double measure(Sensor sensor, std::optional<int> gpu);
  double measure_gpus(Sensor sensor, std::optional<int> gpu);
  const Channels& channels(Sensor sensor, Channels (*find)(const fs::path&));

  fs::path root_;
  fs::path sys_;
  Moment moment_;
  Instant warm_at_ = Instant::min();
  std::map<std::pair<Sensor, std::optional<int>>, Cached<double>> readings_;
  std::map<Sensor, Cached<Channels>> channels_;
  Cached<std::vector<Gpu>> gpus_;
  ProcessTable processes_;
  CpuLoad cpu_load_;
  EnergyCounters energy_;
};

}  // namespace ebbwork::rules
