// The problems that a search asks the planner about.
#pragma once

#include "src/apps/multibeam/unit/header.h"
#include "src/planner/tuning_problem.h"

namespace ebbwork::multibeam {

// Adds the problems of one unit, each weighted by the share of the unit's time that its passes
// take.
void add_problems(const Header& header, planner::ProblemSet& problems);

// These headers are like those of Arecibo's units, from a telescope at rest to one that slews fast.
std::vector<Header> typical_headers();

}  // namespace ebbwork::multibeam
