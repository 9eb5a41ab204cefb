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

    // Plans are suspect once calls have taken this many times what was predicted, in three windows
    // in a row.
    double much_slower = 1.5;
    Seconds window{20};
  };

  enum class Outlook : std::uint8_t { kOrdinary, kSuspect, kHopeless };

  struct Item {
    planner::ProblemRef ref;
    planner::Use use = {};
    Outlook outlook = Outlook::kOrdinary;
  };
  using Items = std::map<std::string, Item>;  // by key

  explicit TuningQueue(Terms terms)
      : terms_(terms), owed_(terms.head_start), bar_(terms.much_slower) {}

  // Returns whether that has made the plans suspect.
  bool note(const Items& used);

  // If it is time to measure, the problems to pick from, the most used first. There is no other
  // until release().
  std::vector<Item> claim();
  void release(Seconds cost);

  void set_outlook(const std::string& key, Outlook outlook) { items_.at(key).outlook = outlook; }

private:
  bool close_window();

  Terms terms_;
  Items items_;
  bool claimed_ = false;
  Seconds owed_;  // real work to be done before the next measurement

  planner::Use window_;
  int slow_windows_ = 0;
  double bar_;  // that a window's ratio has to reach
};

}  // namespace ebbwork::dispatcher
