#pragma once

#include "src/apps/multibeam/result/reader.h"
#include "src/sdk/presentation.h"

namespace ebbwork::multibeam {

// A row for each record, the best ones too, and a column for each tag that any kind has.
sdk::Summary tabulate_result(const Result& result);

}  // namespace ebbwork::multibeam
