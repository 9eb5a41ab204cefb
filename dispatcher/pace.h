#pragma once

#include <cmath>

#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// How fast a task has been getting on lately, while it had a grant.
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

  // 0 until there is enough to go by.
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
