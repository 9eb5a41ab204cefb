#pragma once

#include <algorithm>
#include <deque>

#include "dispatcher/slicer.h"

namespace ebbwork::dispatcher {

// Says when a GPU's process is to have a spot check, and what a pass vouches for. It is told the
// time.
class SpotCheckSchedule {
public:
  // A GPU that has been caught out needs several passes, closer together, for each slice.
  explicit SpotCheckSchedule(bool was_wrong = false) : passes_needed_(was_wrong ? 4 : 1) {}

  // For the sake of one task. It does not wait for its own first check, or if it can do nothing
  // else.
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

  // Returns the time up to which the GPU's slices are verified for.
  Instant pass(Instant time) {
    under_way_ = false;
    interval_ = std::clamp(2 * interval_, kShortestInterval, kLongestInterval / passes_needed_);
    next_ = time + interval_;
    passes_.push_back(began_);
    if (passes_.size() > passes_needed_) passes_.pop_front();
    return passes_.size() == passes_needed_ ? passes_.front() : Instant::min();
  }

private:
  // They start often, since the first commits give the hints that make later slices quick.
  static constexpr Seconds kShortestInterval{0.05};
  static constexpr Seconds kLongestInterval{1};

  std::size_t passes_needed_;
  std::deque<Instant> passes_;  // when the latest began
  bool under_way_ = false;
  Instant began_;
  Instant next_;
  Seconds interval_{};
};

}  // namespace ebbwork::dispatcher
