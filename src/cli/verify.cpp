#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"
#include "src/sdk/test_kit.h"

namespace ebbwork::cli {
namespace {

std::vector<sdk::Promise> verify_files(const sdk::App& app, const std::vector<std::string>& paths,
                                       const sdk::Options& settings) {
  const sdk::AppInfo& info = app.info();
  const sdk::Files files = app.files(settings);
  if (paths.size() != files.inputs.size()) {
    throw InputError("", fmt::format("{} takes one file for each of: {}", info.name,
                                     fmt::join(files.inputs, ", ")));
  }
  std::vector<sdk::Input> inputs(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    inputs[i] = read_input(paths[i], info);
    inputs[i].name = files.inputs[i];
  }
  try {
    return sdk::verify(app, inputs, settings);
  } catch (const InputError& error) {
    throw InputError(with_users_path(error.diagnostic(), files, {paths.begin(), paths.end()}));
  }
}

}  // namespace

int verify(const sdk::Apps& apps, const VerifyOptions& options, const CommonOptions& common) {
  const sdk::App& app = app_for(options.inputs.front(), apps, options.app);
  const std::vector<sdk::Promise> promises =
      verify_files(app, options.inputs, parse_settings(options.settings));
  Json list = Json::array();
  for (const auto& [name, breach] : promises) {
    list.push_back({{"promise", name}, {"breach", breach ? Json(*breach) : Json()}});
    if (common.json) continue;
    print(breach ? fmt::format("BROKEN  {}: {}\n", name, printable(*breach))
                 : fmt::format("kept    {}\n", name));
  }
  if (common.json) print_json({{"promises", list}});
  const auto broken = [](const sdk::Promise& promise) { return promise.breach.has_value(); };
  return std::ranges::any_of(promises, broken) ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
