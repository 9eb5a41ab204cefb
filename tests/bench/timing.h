// Times contenders in turns, so that a machine's changing speed affects them alike.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "src/platform/clock.h"

namespace ebbwork::test {

using Action = std::function<void()>;

inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The milliseconds of each contender's turns, each after `reset`. A first turn, with its planning,
// does not count.
inline std::vector<std::vector<double>> take_turns(const std::vector<Action>& contenders, int turns,
                                                   const Action& reset) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int turn = -1; turn < turns; ++turn) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      reset();
      const Instant start = now();
      contenders[i]();
      if (turn >= 0) times[i].push_back(1e3 * Seconds(now() - start).count());
    }
  }
  return times;
}

// How many times as fast we are, by the median turn.
inline double median_ratio(const std::vector<double>& ours, std::vector<double> theirs) {
  std::ranges::transform(theirs, ours, theirs.begin(), std::divides());
  return median_of(theirs);
}

}  // namespace ebbwork::test
