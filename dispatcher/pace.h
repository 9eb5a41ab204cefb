#pragma once

#include <cmath>

#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// Measures how fast a task has advanced lately, leaving out the time in which it could not work.
class Pace {
public:
  // `running` says whether the time since the last call counts.
  void observe(Instant time, double fraction, bool running) {
    // The first progress may be that of a checkpoint, so measuring starts after it.
    if (running && fraction_ > 0) {
      const double kept = std::exp(-(time - time_) / kMemory);
      gained_ = kept * gained_ + (fraction - fraction_);
      spent_ = kept * spent_ + (time - time_);
    }
    time_ = time;
    fraction_ = fraction;
  }

  // It is 0 until a second of work has been observed.
  [[nodiscard]] double fraction_per_s() const {
    return spent_ >= Seconds(1) ? gained_ / spent_.count() : 0;
  }

private:
  static constexpr Seconds kMemory{20};

  Instant time_;
  double fraction_ = 0;
  double gained_ = 0;
  Seconds spent_{};
};

}  // namespace ebbwork::dispatcher
