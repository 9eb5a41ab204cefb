#include <nlohmann/json.hpp>

#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/output.h"

namespace ebbwork::cli {

int compare(const sdk::App& app, const CompareOptions& options, const CommonOptions& common) {
  const auto open = [&app](const std::string& path) {
    return sdk::take_output(app.info(), path, open_input(path));
  };
  const sdk::Input expected = open(options.expected);
  const std::optional<std::string> difference = app.compare(expected, open(options.actual));
  if (common.json) {
    print_json({{"verdict", difference ? "different" : "the same"},
                {"reason", difference ? Json(*difference) : Json()}});
  } else {
    print(difference ? fmt::format("different: {}\n", printable(*difference)) : "the same\n");
  }
  return difference ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
