#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "rules/sensors/sensor_thread.h"

namespace ebbwork::rules {

// The real sensors. Each is read only if a rule asks for it, and no more often than its interval.
//
// Sensors that can block are read on other threads, so that one which hangs stops no other rule. A
// sensor that is late keeps its last reading, and becomes unknown after kLongestDelay.
class Machine : public Sensors {
public:
  // `root` is the folder that holds proc, sys, run and dev. One evaluation waits at most `timeout`
  // for all its readings, except that the first readings get kFirstTimeout.
  explicit Machine(fs::path root = "/", Seconds timeout = Seconds(0.25))
      : query_{std::move(root), {}, std::nullopt}, timeout_(timeout) {}

  // Starts an evaluation. All readings belong to `moment` until the next call.
  void advance(const Moment& moment);

  double read(const SensorInfo& sensor, std::optional<int> gpu) override;
  double running(const std::string& pattern) override;

  // A rate needs two readings. This is true for kFirstRateInterval after the first of them.
  [[nodiscard]] bool warming_up() const { return query_.moment.time < warm_at_; }

  static constexpr Seconds kFirstRateInterval{0.25};
  static constexpr Seconds kFirstTimeout{3};
  static constexpr Seconds kLongestDelay{10};

private:
  struct Cached {
    double value = kUnknown;
    Instant expiry = Instant::min();
    std::future<double> pending;
    Instant asked;     // the time of the Moment that asked
    Instant deadline;  // for waiting, by the real clock
  };

  // Returns whether the reading was due, and so has been asked for.
  bool ask_if_due(Cached& reading, std::string_view thread, Seconds lifetime,
                  std::function<double(const Query&)> read);
  double await(Cached& reading) const;

  Query query_;
  Seconds timeout_;
  Instant deadline_ = now() + kFirstTimeout;
  Instant warm_at_ = Instant::min();
  std::map<std::pair<const SensorInfo*, std::optional<int>>, Cached> readings_;
  std::map<std::string, Cached> programs_;  // by pattern
  SensorState own_state_;                   // of the sensors that have no thread
  std::map<std::string_view, SensorThread> threads_;
};

}  // namespace ebbwork::rules
