#pragma once

#include <functional>
#include <vector>

#include "src/platform/clock.h"

namespace ebbwork::planner {

struct RaceTerms {
  Seconds sample{};  // the length of a sample, unless a single call is longer
  Seconds budget{};  // for all samples; once it is spent, no round after the second starts
  int most_rounds = 0;
};

struct RaceResult {
  std::vector<Seconds> times;
  std::size_t winner = 0;
};

// A variant has to beat the present winner by this share, so that noise does not change plans.
inline constexpr double kWinningMargin = 0.02;

// Finds the fastest of `count` candidates on a machine whose speed varies. `time` takes one sample
// of a candidate, and `incumbent` is the present winner.
//
// Each round takes one sample of every candidate. A candidate is judged by the median ratio of its
// time to the leader's in the same round. So neither a slow period nor one outlier decides the
// result. Clear losers are dropped early.
RaceResult race(std::size_t count, std::size_t incumbent, const RaceTerms& terms,
                const std::function<Seconds(std::size_t)>& time);

}  // namespace ebbwork::planner
