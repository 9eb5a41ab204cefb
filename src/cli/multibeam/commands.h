// The commands that only MultiBeam has.
#pragma once

#include "ebbwork/cli/commands.h"

namespace ebbwork::cli {

std::vector<std::string> generated_sizes();
int generate_unit(const GenerateOptions& options, const CommonOptions& common);
int compare_signals(const CompareOptions& options, const CommonOptions& common);
int report_signals(const ReportOptions& options, const CommonOptions& common);

}  // namespace ebbwork::cli
