// The problems that a search asks the planner about.
#pragma once

#include "ebbwork/multibeam/unit/header.h"
#include "ebbwork/planner/subject.h"

namespace ebbwork::multibeam {

// Those of one unit, each weighted by the share of the unit's time that its passes take.
void add_problems(const Header& header, planner::Syllabus& syllabus);

// Those of Arecibo's units, from a telescope at rest to one that slews fast.
void add_typical_problems(planner::Syllabus& syllabus);

}  // namespace ebbwork::multibeam
