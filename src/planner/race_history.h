// Pools the races that were held for one plan at different times.
//
// Other programs, or other guests of the same host, favour one variant for seconds on end. No
// number of rounds within one race sees through that.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/planner/wisdom.h"

namespace ebbwork::planner {

// The few variants that may yet prove fastest after that many races, the fastest first.
std::vector<std::string> contenders(const Plan& plan, int races);

// Takes one more race's `times` into a plan that rests on `races` of them. Each of those variants'
// times becomes a geometric mean, at the machine's pace during the first race. The winner stays
// unless it is beaten by kWinningMargin, or is no longer in the plan.
void pool(Plan& plan, int races, const std::map<std::string, Seconds>& times);

}  // namespace ebbwork::planner
