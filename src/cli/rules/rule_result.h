// How `status` and `rules explain` show the limits.
#pragma once

#include <string>

#include "rules/limits.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

// The file, each limit with the line that set it, and the sensors' readings.
std::string format_rule_result(const rules::RuleResult& result);

// Says what an unknown reading means for the rules, and what the sensor would need to give one.
std::string explain_unknown(const rules::Reading& reading);

Json origin_json(const rules::Origin& origin);
Json rule_result_json(const rules::RuleResult& result);

// The first lines of that text, which name the rule file and say what is wrong with it.
std::string format_rules_heading(const rules::RuleResult& result);

}  // namespace ebbwork::cli
