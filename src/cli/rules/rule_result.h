// How `status` and `rules explain` show the limits.
#pragma once

#include <string>

#include "rules/limits.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

// The file, each limit with the line that set it, and the sensors' readings.
std::string format_rule_result(const rules::RuleResult& rule_result);

// What follows for rules that read the sensor, and how to get it if that is possible.
std::string explain_unknown(const rules::Reading& reading);

Json rule_result_json(const rules::RuleResult& rule_result);

}  // namespace ebbwork::cli
