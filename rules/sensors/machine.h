#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "rules/sensors/sensor_thread.h"
#include "rules/sensors/sensors.h"
#include "src/platform/clock.h"

namespace ebbwork::rules {

// When the rules are evaluated, and for what pool.
struct Moment {
  double granted_cpus = 0;
  Instant time = now();
  WallTime wall = wall_time();
};

// The real sensors. Each is read only if a rule asks for it, and no more often than it changes.
//
// Those that can block are read on other threads, so that one which hangs stops no other rule. A
// sensor that is late keeps its last reading, and after kLongestDelay it is unknown.
class Machine : public Sensors {
public:
  // `root` holds proc, sys, run and dev. `timeout` is the longest that the readings of one moment
  // are waited for, once the first have had kFirstTimeout.
  explicit Machine(fs::path root = "/", Seconds timeout = Seconds(0.25));

  // Readings are those of `moment`, until the next call.
  void advance(const Moment& moment);

  double read(Sensor sensor, std::optional<int> gpu) override;
  double running(const std::string& pattern) override;

  // A rate takes two looks. True from the first at such a sensor until kFirstRateInterval later.
  [[nodiscard]] bool warming_up() const { return moment_.time < warm_at_; }

  static constexpr Seconds kFirstRateInterval{0.25};
  static constexpr Seconds kFirstTimeout{3};
  static constexpr Seconds kLongestDelay{10};

private:
  // The sensors of one source share a thread.
  enum class Source : std::uint8_t { kProcesses, kDesktop, kPowerSupply, kCpu, kGpusAndFans };

  struct Cached {
    double value = kUnknown;
    Instant expiry = Instant::min();
    std::future<double> pending;
    Instant asked;     // by the moments' clock
    Instant deadline;  // by the real one
  };

  static Source source_of(Sensor sensor);
  double read_on_thread(Sensor sensor, std::optional<int> gpu);
  [[nodiscard]] bool is_due(const Cached& reading) const;
  void ask(Cached& reading, Source source, Seconds shelf_life, SensorThread::Request request);
  double await(Cached& reading) const;

  fs::path root_;
  Seconds timeout_;
  Moment moment_;
  Instant deadline_ = now() + kFirstTimeout;
  Instant warm_at_ = Instant::min();
  std::map<std::pair<Sensor, std::optional<int>>, Cached> readings_;
  std::map<std::string, Cached> programs_;  // by pattern
  std::map<Source, SensorThread> threads_;
};

}  // namespace ebbwork::rules
