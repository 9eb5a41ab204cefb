#pragma once

#include "rules/language/values.h"
#include "src/platform/clock.h"

namespace ebbwork::rules {

// What one call of held(), linger() or keepBelow() in a rule file remembers between evaluations.
class Memory {
public:
  // A condition that is true at the first look counts as having held.
  double held(double condition, double duration_s, Instant time);

  double linger(double condition, double duration_s, Instant time);

  // The throttle, in percent, that brings `reading` down to `target`.
  double keep_below(double reading, double target, Instant time);

  // For a keepBelow() that has no say at present, and must not wind up meanwhile.
  void forget() { *this = {}; }

private:
  Instant mark_ = Instant::min();  // when the condition was last false or true, or the last look
  double smoothed_ = kUnknown;
  double integral_ = 1;
};

}  // namespace ebbwork::rules
