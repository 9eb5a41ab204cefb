#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "src/planner/planner.h"

namespace ebbwork::dispatcher {

// Says when to measure in the background, and which problems matter most. It goes by the time that
// real kernels have taken, and knows no clock.
class TuningQueue {
public:
  struct Terms {
    double share = 1.0 / 32;  // of the time, for trials
    Seconds head_start{10};   // so that short runs pay nothing

    // The plans become suspect once calls have taken this many times as long as predicted, in three
    // windows in a row.
    double much_slower = 1.5;
    Seconds window{20};
  };

  enum class State : std::uint8_t { kNormal, kSuspect, kFailed };

  struct Item {
    planner::ProblemRef ref;
    planner::Use use = {};
    State state = State::kNormal;
  };
  using Items = std::map<std::string, Item>;  // by key

  explicit TuningQueue(Terms terms)
      : terms_(terms), owed_(terms.head_start), threshold_(terms.much_slower) {}

  // Adds the time that kernels have used, and returns whether that has made the plans suspect.
  bool note(const Items& used);

  // If it is time to measure, this returns the problems to choose from, the most used first. After
  // that it returns none until release().
  std::vector<Item> claim();
  void release(Seconds cost);

  void set_state(const std::string& key, State state) { items_.at(key).state = state; }

private:
  bool close_window();

  Terms terms_;
  Items items_;
  bool claimed_ = false;
  Seconds owed_;  // real work to be done before the next measurement

  planner::Use window_;
  int slow_windows_ = 0;
  double threshold_;  // the ratio from which a window counts as slow
};

}  // namespace ebbwork::dispatcher
