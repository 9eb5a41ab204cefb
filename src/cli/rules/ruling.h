// How `status` and `rules explain` show the limits.
#pragma once

#include <string>

#include "src/cli/output.h"
#include "rules/limits.h"

namespace ebbwork::cli {

// The file, each limit with the line that set it, and the sensors' readings.
std::string format_ruling(const rules::Ruling& ruling);

// What follows for rules that read the sensor, and how to get it if that is possible.
std::string explain_unknown(const rules::Reading& reading);

Json ruling_json(const rules::Ruling& ruling);

}  // namespace ebbwork::cli
