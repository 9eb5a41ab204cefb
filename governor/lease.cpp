#include "governor/lease.h"

#include <algorithm>
#include <utility>

namespace ebbwork::governor {

Lease::Step Lease::next(bool wanted, const ClientMode& mode, Instant time, WallTime wall) {
  // The client reads its clock only now and then.
  constexpr Seconds kTolerance{1.5};
  const bool was_held = std::exchange(held_, false);
  const bool is_suspended = mode.current == ClientMode::kRunNever;
  const bool is_temporary = mode.remaining > Seconds(0.1);
  const bool is_ours = was_held && is_suspended && is_temporary &&
                       std::chrono::abs(mode.remaining - (wall_end_ - wall)) < kTolerance;
  if (!wanted) {
    overridden_ = false;
    return is_ours ? Step::kEnd : Step::kNothing;
  }

  // After the machine has slept, only one of the two clocks shows that the lease has run out.
  const bool should_last =
      was_held && std::min<Seconds>(end_ - time, wall_end_ - wall) > kTolerance;
  overridden_ |= !is_suspended && (should_last || is_temporary);
  // A suspension that is about to end is safe to extend. It may be an earlier governor's.
  const bool volunteer_has_suspended =
      is_suspended && !is_ours && (!is_temporary || mode.remaining > kLength);
  if (overridden_ || volunteer_has_suspended) return Step::kNothing;

  held_ = true;
  end_ = time + kLength;
  wall_end_ = wall + kLength;
  return Step::kRenew;
}

Suspension Lease::suspension() const {
  if (overridden_) return Suspension::kOverridden;
  return held_ ? Suspension::kInForce : Suspension::kNone;
}

}  // namespace ebbwork::governor
