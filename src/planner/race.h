#pragma once

#include <functional>
#include <vector>

#include "src/platform/clock.h"

namespace ebbwork::planner {

struct RaceTerms {
  Seconds sample{};  // what one takes, unless a single call is longer
  Seconds budget{};  // for all samples, after which no round starts; two do if it is close
  int most_rounds = 0;
};

struct RaceResult {
  std::vector<Seconds> times;
  std::size_t winner = 0;
};

// A variant has to beat the present winner by this share, so that noise does not change plans.
inline constexpr double kWinningMargin = 0.02;



// Finds the fastest of `count` runners on a machine whose speed wanders. `time` takes one sample.
// The runner `holder` is the present winner.
//
// Rounds are interleaved, and a runner is judged by the median of its ratios to the leader within
// rounds, so neither a slow spell nor a wild sample decides. Clear losers are dropped early.
RaceResult race(std::size_t count, std::size_t holder, const RaceTerms& terms,
                const std::function<Seconds(std::size_t)>& time);

}  // namespace ebbwork::planner
