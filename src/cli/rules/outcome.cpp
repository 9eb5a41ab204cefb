#include "src/cli/rules/outcome.h"

#include <fmt/format.h>

#include "src/cli/places.h"

namespace ebbwork::cli {

int report_partial_change(std::vector<std::string> failures, const std::vector<fs::path>& changed) {
  if (!failures.empty() && !changed.empty()) {
    const std::vector<std::string> names(changed.begin(), changed.end());
    failures.push_back(
        fmt::format("the command has failed for the tasks there, and has reached only those of {}",
                    fmt::join(names, " and ")));
  }
  return report_failures(failures);
}

}  // namespace ebbwork::cli
