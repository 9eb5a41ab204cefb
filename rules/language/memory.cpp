#include "rules/language/memory.h"

#include <algorithm>

namespace ebbwork::rules {
namespace {

// A proportional-integral controller. It works on the error as a share of the target, so the same
// gains suit degrees, watts and revolutions. They are tuned for anything from a reading that
// follows the load at once to one that lags by a minute.
constexpr double kProportionalGain = 1.5;
constexpr double kIntegralGainPerS = 0.1;
constexpr Seconds kSmoothing{5};

// A longer gap between two looks is a stall, and no evidence.
constexpr Seconds kLongestStep{2};

}  // namespace

double Memory::held(double condition, double duration_s, Instant time) {
  if (condition != 1) {
    mark_ = time;
    return condition;
  }
  if (!known(duration_s)) return kUnknown;
  return (time - mark_).count() >= duration_s ? 1 : 0;
}

double Memory::linger(double condition, double duration_s, Instant time) {
  if (condition == 1) mark_ = time;
  return (time - mark_).count() < duration_s ? 1 : condition;
}

double Memory::keep_below(double reading, double target, Instant time) {
  if (!known(reading) || !known(target) || target <= 0) return kUnknown;
  // No one reading, however wild, counts for more than twice the target.
  const double error = std::clamp(1 - reading / target, -1.0, 1.0);
  if (known(smoothed_)) {
    const Seconds step = std::min(time - mark_, kLongestStep);
    smoothed_ += (error - smoothed_) * (1 - std::exp(-step / kSmoothing));
    integral_ = std::clamp(integral_ + kIntegralGainPerS * smoothed_ * step.count(), 0.0, 1.0);
  } else {
    smoothed_ = error;
  }
  mark_ = time;
  return std::round(1000 * std::clamp(integral_ + kProportionalGain * smoothed_, 0.0, 1.0)) / 10;
}

}  // namespace ebbwork::rules
