#pragma once

#include <algorithm>

#include "src/platform/clock.h"

namespace ebbwork::stub {

// Whether this task is why dispatchers keep dying.
//
// A suspect gets a dispatcher to itself, where it can harm no other task. Only a crash in the
// task's own code convicts it. Other losses, such as to the out-of-memory killer, may be anyone's
// doing, so they count only until the task gets further than it has been.
class CrashPolicy {
public:
  void note_progress(double fraction) {
    if (fraction > furthest_) losses_ = 0;
    furthest_ = std::max(furthest_, fraction);
  }

  void note_loss() {
    if (++losses_ >= kLossesOfSuspect) isolate();
  }

  void note_crash() {
    ++crashes_;
    isolate();
  }

  void isolate() { isolated_ = true; }

  [[nodiscard]] bool isolated() const { return isolated_; }
  [[nodiscard]] bool convicted() const { return crashes_ >= kCrashesOfCulprit; }
  [[nodiscard]] bool hopeless() const { return losses_ >= 2 * kLossesOfSuspect; }

  // Before the next dispatcher is sought.
  [[nodiscard]] Seconds delay() const { return Seconds(0.1) * std::clamp(losses_ - 1, 0, 5); }

private:
  static constexpr int kLossesOfSuspect = 5;
  static constexpr int kCrashesOfCulprit = 3;

  double furthest_ = 0;  // fraction done
  int losses_ = 0;
  int crashes_ = 0;
  bool isolated_ = false;
};

}  // namespace ebbwork::stub
