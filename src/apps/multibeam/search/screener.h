#pragma once

#include <memory>

#include "src/apps/multibeam/search/analysis.h"
#include "src/planner/planner.h"
#include "src/sdk/slice.h"

namespace ebbwork::multibeam {

// The fast search. A slice's hints are SliceHints. Its output is a SliceOutput, with the nominees
// in the order in which signals are reported.
std::unique_ptr<sdk::SliceRunner> make_screener(const planner::Planner& planner);

// The most memory that one screener takes for such a unit.
std::size_t screener_bytes(const Analysis& analysis);

}  // namespace ebbwork::multibeam
