// The commands that only MultiBeam has.
#pragma once

#include "src/cli/commands.h"

namespace ebbwork::cli {

int compare_signals(const CompareOptions& options, const CommonOptions& common);
int report_signals(const ReportOptions& options, const CommonOptions& common);

}  // namespace ebbwork::cli
