#pragma once

#include "src/cli/commands.h"

namespace ebbwork::cli {

// `ebbwork rules explain --week`. It runs the rules through each minute of seven days, while all
// sensors but the clock keep their present or assumed readings.
int explain_week(const Arguments& args);

}  // namespace ebbwork::cli
