#pragma once

#include <utility>

#include "history/records.h"
#include "rules/limits.h"

namespace ebbwork::history {

struct TaskSample {
  Activity activity;
  double share = 1;      // of the time in which the rules let it work
  Seconds cpu_time{};    // since the last sample
  bool is_gone = false;  // this is its last sample
  bool has_finished = false;
  std::optional<Seconds> away_for = std::nullopt;  // if it has gone to hand its grant back
};

struct Sample {
  WallTime time;
  std::vector<TaskSample> tasks;
  std::vector<rules::Reading> readings = {};
};

// How often a process takes a sample, at the least.
inline constexpr Seconds kSampleInterval{1};

// How long after it was due a task may return. The client looks for tasks to start once a minute.
inline constexpr Seconds kClientsDelay{60};

// The name of a rule in the history, given Origin::describe().
std::string rule_name(std::string_view description);

// Turns samples into records. Each sample is taken to hold until the next. It is told the time.
class Tally {
public:
  void observe(Sample sample);

  // Returns what has been added since the last call.
  Records take() { return std::exchange(records_, {}); }

private:
  void count_time(WallTime until);
  void note_changes(const Sample& sample);

  Sample last_;  // without the tasks that have gone
  Records records_;
};

}  // namespace ebbwork::history
