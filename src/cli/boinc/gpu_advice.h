#pragma once

#include <string>
#include <vector>

#include "src/cli/boinc/app_info.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

// For an app that needs double precision: a warning for each GPU that these versions could be
// granted, and that would probably be slower than the whole CPU. It opens no device.
std::vector<std::string> warnings_about_doubles(const sdk::AppInfo& app,
                                                const std::vector<Version>& versions);

}  // namespace ebbwork::cli
