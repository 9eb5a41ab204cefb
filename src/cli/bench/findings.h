// How `ebbwork bench` shows what the wisdom says.
#pragma once

#include <string>

#include "src/cli/bench/selection.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

std::string format_findings(const planner::Wisdom& wisdom, const Selection& selection);
Json findings_json(const planner::Wisdom& wisdom, const Selection& selection);

}  // namespace ebbwork::cli
