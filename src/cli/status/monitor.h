#pragma once

#include "src/cli/commands.h"

namespace ebbwork::cli {

// `ebbwork status --watch` on a terminal. It returns when the user asks it to.
int run_monitor(const Arguments& args);

}  // namespace ebbwork::cli
