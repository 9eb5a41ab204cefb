#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// How long a GPU is left alone after a fault: 1 s, then four times as long each time, up to an
// hour.
class Backoff {
public:
  void note_fault(Instant time) {
    if (has_expired(time)) in_a_row_ = 0;
    until_ = time + std::min<Seconds>(Seconds(std::pow(4, in_a_row_++)), std::chrono::hours(1));
    ++faults_;
  }

  // Whether the GPU has gone so long without a fault that its earlier ones no longer count.
  [[nodiscard]] bool has_expired(Instant time) const {
    return faults_ == 0 || time - until_ > kExpiry;
  }
  [[nodiscard]] Instant until() const { return until_; }
  [[nodiscard]] std::uint32_t faults() const { return faults_; }
  // Whether the GPU has failed so often in a row that a task should stop waiting for it.
  [[nodiscard]] bool keeps_failing() const { return in_a_row_ >= 3; }

private:
  static constexpr Seconds kExpiry = std::chrono::minutes(10);

  Instant until_;
  int in_a_row_ = 0;
  std::uint32_t faults_ = 0;
};

}  // namespace ebbwork::dispatcher
