// What `ebbwork compare` and `ebbwork report` show of MultiBeam's results.
#pragma once

#include "src/sdk/app.h"

namespace ebbwork::multibeam {

// The validator's verdict, with a count of each kind of signal and a list of those without a match.
sdk::Verdict judge_result(const sdk::Input& expected, const sdk::Input& actual);

sdk::Report report_result(const sdk::Input& output);

}  // namespace ebbwork::multibeam
