#pragma once

#include <algorithm>

#include "src/platform/clock.h"

namespace ebbwork::stub {

// Decides whether this task is the reason why its dispatchers keep dying.
//
// A task that may be the reason is isolated: it gets a dispatcher to itself, where it can harm no
// other task. It fails only after repeated crashes in its own code. A dispatcher that is lost in
// another way, such as to the out-of-memory killer, may not be this task's fault. So such losses
// are forgotten whenever the task gets further than before.
class CrashPolicy {
public:
  void note_progress(double fraction) {
    if (fraction > furthest_) losses_ = 0;
    furthest_ = std::max(furthest_, fraction);
  }

  void note_loss() {
    if (++losses_ >= kLossesToIsolate) isolate();
  }

  void note_crash() {
    ++crashes_;
    isolate();
  }

  void isolate() { isolated_ = true; }

  [[nodiscard]] bool isolated() const { return isolated_; }
  [[nodiscard]] bool always_crashes() const { return crashes_ >= kCrashesToFail; }
  [[nodiscard]] bool too_many_losses() const { return losses_ >= 2 * kLossesToIsolate; }

  // How long to wait before connecting to the next dispatcher.
  [[nodiscard]] Seconds delay() const { return Seconds(0.1) * std::clamp(losses_ - 1, 0, 5); }

private:
  static constexpr int kLossesToIsolate = 5;
  static constexpr int kCrashesToFail = 3;

  double furthest_ = 0;  // fraction done
  int losses_ = 0;
  int crashes_ = 0;
  bool isolated_ = false;
};

}  // namespace ebbwork::stub
