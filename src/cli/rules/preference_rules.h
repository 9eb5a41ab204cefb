#pragma once

#include <string>

#include "src/cli/boinc/preferences.h"

namespace ebbwork::cli {

// Writes rules, with comments, that do what those preferences do. They may be none.
std::string rules_for(const Preferences& preferences);

}  // namespace ebbwork::cli
