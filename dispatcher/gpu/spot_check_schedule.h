#pragma once

#include <algorithm>
#include <deque>

#include "dispatcher/slicer.h"

namespace ebbwork::dispatcher {

// Decides when a GPU's process gets its next spot check, and which of its slices a passed check
// verifies. It is told the time.
class SpotCheckSchedule {
public:
  // A GPU that has ever given a wrong answer is checked more often, and each of its slices needs
  // four passed checks.
  explicit SpotCheckSchedule(bool was_wrong = false) : passes_needed_(was_wrong ? 4 : 1) {}

  // Whether to check the GPU on this slicer's job now. A check comes early if it is the first on
  // that job, or if the job can cut no more slices until one has passed.
  [[nodiscard]] bool is_due(const Slicer& slicer, DeviceId gpu, std::size_t most_ahead,
                            Instant time) const {
    if (under_way_ || !slicer.has_unverified(gpu)) return false;
    return time >= next_ || !slicer.has_passed_on(gpu) || !slicer.has_fresh_steps(most_ahead);
  }

  void begin(Instant time) {
    under_way_ = true;
    began_ = time;
  }

  void abandon() { under_way_ = false; }

  // Records a passed check. The slices that the GPU delivered up to the returned time are now
  // verified.
  Instant pass(Instant time) {
    under_way_ = false;
    interval_ = std::clamp(2 * interval_, kShortestInterval, kLongestInterval / passes_needed_);
    next_ = time + interval_;
    passes_.push_back(began_);
    if (passes_.size() > passes_needed_) passes_.pop_front();
    return passes_.size() == passes_needed_ ? passes_.front() : Instant::min();
  }

private:
  // The first checks come often, because the first commits give the hints that make later slices
  // quick.
  static constexpr Seconds kShortestInterval{0.05};
  static constexpr Seconds kLongestInterval{1};

  std::size_t passes_needed_;
  std::deque<Instant> passes_;  // the times at which the latest passed checks began
  bool under_way_ = false;
  Instant began_;
  Instant next_;
  Seconds interval_{};
};

}  // namespace ebbwork::dispatcher
