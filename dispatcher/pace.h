#pragma once

#include <cmath>

#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// An amount of work and the time that it took, as sums in which older work counts less.
struct RecentWork {
  double amount = 0;
  Seconds time{};

  // `kept` is the weight of all that came before, from 0 to 1.
  void add(double kept, double more, Seconds more_time) {
    *this = {kept * amount + more, kept * time + more_time};
  }
};

// Measures how fast a task has advanced lately, leaving out the time in which it could not work.
class Pace {
public:
  // `running` says whether the time since the last call counts.
  void observe(Instant time, double fraction, bool running) {
    // The first progress may be that of a checkpoint, so measuring starts after it.
    if (running && fraction_ > 0) {
      recent_.add(std::exp(-(time - time_) / kMemory), fraction - fraction_, time - time_);
    }
    time_ = time;
    fraction_ = fraction;
  }

  // It is 0 until a second of work has been observed.
  [[nodiscard]] double fraction_per_s() const {
    return recent_.time >= Seconds(1) ? recent_.amount / recent_.time.count() : 0;
  }

private:
  static constexpr Seconds kMemory{20};

  Instant time_;
  double fraction_ = 0;
  RecentWork recent_;
};

}  // namespace ebbwork::dispatcher
