#include <nlohmann/json.hpp>

#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/output.h"

namespace ebbwork::cli {

int compare(const sdk::Apps& apps, const CompareOptions& options, const CommonOptions& common) {
  const sdk::App& app = sdk::find_app(apps, options.app);
  const std::optional<std::string> difference = app.compare(
      {options.expected, read_file(options.expected)}, {options.actual, read_file(options.actual)});
  if (common.json) {
    print_json({{"verdict", difference ? "different" : "the same"},
                {"reason", difference ? Json(*difference) : Json()}});
  } else {
    print(difference ? fmt::format("different: {}\n", printable(*difference)) : "the same\n");
  }
  return difference ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
