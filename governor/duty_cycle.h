// When each throttled task runs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/platform/clock.h"

namespace ebbwork::governor {

// A task runs for `length` from `start`, and again after each period.
struct DutyCycle {
  Instant start;
  Seconds length{};
  Seconds period{1};

  [[nodiscard]] bool runs_at(Instant time) const;
  [[nodiscard]] Instant next_change(Instant time) const;
};

// Below this share, a turn would be too short for a timer to keep, so the period is a long one.
inline constexpr double kLeastSmoothShare = 0.01;

struct Demand {
  double share = 1;
  std::optional<int> gpu = std::nullopt;  // any number that tells its GPU from the others
  Instant since = {};  // the time from which it has had less than kLeastSmoothShare
};

// Returns a cycle for each. The tasks on CPUs take turns, each starting when the one before stops,
// so their total load is even. The tasks of one GPU start together, or it would never be free.
//
// Even a share of 0 runs for a moment every 20 s. The client kills a task that leaves a message
// unread for 180 s, and fails one that does not exit within 300 s of saying that it has finished.
std::vector<DutyCycle> stagger(std::span<const Demand> demands);

}  // namespace ebbwork::governor
