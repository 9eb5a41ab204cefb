// Combines the results of races that were run for one plan at different times.
//
// Other programs, or other virtual machines on the same host, can favour one variant for many
// seconds. More rounds within one race cannot correct for that.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/planner/wisdom.h"

namespace ebbwork::planner {

// Returns the few variants that may still prove fastest after that many races, the fastest first.
std::vector<std::string> contenders(const Plan& plan, int races);

// Adds the `times` of one more race to a plan that is based on `races` races. The new times are
// first scaled to the machine's speed in the first race. Each variant's time then becomes the
// geometric mean over all its races. The winner stays unless it is beaten by kWinningMargin, or is
// no longer in the plan.
void pool(Plan& plan, int races, const std::map<std::string, Seconds>& times);

}  // namespace ebbwork::planner
