#pragma once

#include <string>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::cli {

// For a command that was to change every state directory: prints its failures, and which of the
// directories it has changed all the same. Returns the exit status.
int report_partial_change(std::vector<std::string> failures, const std::vector<fs::path>& changed);

}  // namespace ebbwork::cli
