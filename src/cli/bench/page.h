#pragma once

#include "src/cli/output.h"
#include "src/cli/page/html.h"

namespace ebbwork::cli {

// What findings_json() gives, as a race of bars for each problem.
Html findings_page(const Json& findings);

}  // namespace ebbwork::cli
