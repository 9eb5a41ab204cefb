// How `ebbwork bench` shows what the wisdom says.
#pragma once

#include <string>

#include "ebbwork/cli/bench/scope.h"
#include "ebbwork/cli/output.h"

namespace ebbwork::cli {

std::string format_findings(const planner::Wisdom& wisdom, const Scope& scope);
Json findings_json(const planner::Wisdom& wisdom, const Scope& scope);

}  // namespace ebbwork::cli
