#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

int print_verdict(const sdk::Verdict& verdict, const CommonOptions& common) {
  if (common.json) {
    print_json({{"verdict", verdict.name}, {"remarks", verdict.remarks}});
  } else {
    for (const std::string& remark : verdict.remarks) print(printable(remark) + '\n');
    print(printable(verdict.name) + '\n');
  }
  return verdict.passes ? kExitDone : kExitFailed;
}

}  // namespace

int compare(const sdk::App& app, const CompareOptions& options, const CommonOptions& common) {
  const auto open = [&app](const std::string& path) {
    return sdk::take_output(app.info(), path, open_input(path));
  };
  const sdk::Input expected = open(options.expected);
  sdk::Input actual{options.actual, {}};
  try {
    actual = open(options.actual);
  } catch (const InputError& error) {
    std::optional<sdk::Verdict> verdict = app.judge(expected, actual);
    if (!verdict) throw;
    verdict->remarks = {error.what()};
    return print_verdict(*verdict, common);
  }
  if (const auto verdict = app.judge(expected, actual)) return print_verdict(*verdict, common);

  const std::optional<std::string> difference = app.compare(expected, actual);
  if (common.json) {
    print_json({{"verdict", difference ? "different" : "the same"},
                {"reason", difference ? Json(*difference) : Json()}});
  } else {
    print(difference ? fmt::format("different: {}\n", printable(*difference)) : "the same\n");
  }
  return difference ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
