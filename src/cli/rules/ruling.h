// How `status` and `rules explain` show the limits.
#pragma once

#include <string>

#include "ebbwork/cli/output.h"
#include "ebbwork/rules/limits.h"

namespace ebbwork::cli {

// The file, each limit with the line that set it, and the sensors' readings.
std::string format_ruling(const rules::Ruling& ruling);

Json ruling_json(const rules::Ruling& ruling);

}  // namespace ebbwork::cli
