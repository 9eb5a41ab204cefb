#pragma once

#include <memory>

#include "src/apps/multibeam/unit/header.h"
#include "src/planner/planner.h"
#include "src/sdk/slice.h"

namespace ebbwork::multibeam {

// The fast search. A slice's hints are a Standing, and its output is a list of Nominees in the
// order in which signals are reported.
std::unique_ptr<sdk::SliceRunner> make_screener(const planner::Planner& planner);

// The most memory that one screener takes for such a unit.
std::size_t screener_bytes(const Settings& settings);

}  // namespace ebbwork::multibeam
