#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/offline/inputs.h"
#include "ebbwork/cli/output.h"
#include "ebbwork/protocol/messages.h"
#include "ebbwork/sdk/test_kit.h"

namespace ebbwork::cli {
namespace {

// The app sees its logical file names, and the user their own.
std::vector<sdk::Promise> verify_files(const sdk::App& app, const std::vector<std::string>& paths,
                                       const sdk::Options& settings) {
  const sdk::AppInfo& info = app.info();
  if (paths.size() != info.inputs.size()) {
    throw InputError("", fmt::format("{} takes one file for each of: {}", info.name,
                                     fmt::join(info.inputs, ", ")));
  }
  std::vector<sdk::Input> inputs(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    inputs[i] = {info.inputs[i], read_input(paths[i], info).bytes};
  }
  try {
    return sdk::verify(app, inputs, settings);
  } catch (const InputError& error) {
    Flaw flaw = error.flaw();
    const auto named = std::ranges::find(info.inputs, flaw.file);
    if (named != info.inputs.end()) flaw.file = paths[named - info.inputs.begin()];
    throw InputError(flaw);
  }
}

}  // namespace

int verify(const sdk::Apps& apps, const VerifyOptions& options, const CommonOptions& common) {
  const sdk::App& app = sdk::find_app(apps, options.app);
  sdk::Options settings;
  for (const std::string& setting : options.settings) {
    const auto [key, value] = protocol::Option::parse(setting);
    settings[key] = value;
  }

  const std::vector<sdk::Promise> promises = verify_files(app, options.inputs, settings);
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
