#include <fmt/format.h>

#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"
#include "src/protocol/messages.h"
#include "src/sdk/test_kit.h"

namespace ebbwork::cli {
namespace {

std::vector<sdk::Promise> verify_files(const sdk::App& app, const std::vector<fs::path>& paths,
                                       const sdk::Options& settings) {
  const sdk::Files files = app.files(settings);
  if (paths.size() != files.inputs.size()) {
    throw InputError("", fmt::format("{} takes one file for each of: {}", app.info().name,
                                     fmt::join(files.inputs, ", ")));
  }
  std::vector<sdk::Input> inputs;
  for (const std::string& name : files.inputs) {
    inputs.emplace_back(read_input(paths[inputs.size()], app)).name = name;
  }
  try {
    return sdk::verify(app, inputs, settings);
  } catch (const InputError& error) {
    throw InputError(with_users_path(error.diagnostic(), files, paths));
  }
}

}  // namespace

int verify(const Arguments& args) {
  const sdk::App& app = app_for(args.files.front(), args.apps, args.app);
  const std::vector<fs::path> paths(args.files.begin(), args.files.end());
  Json promises = Json::array();
  std::string text;
  bool broken = false;
  for (const auto& [name, violation] :
       verify_files(app, paths, protocol::parse_settings(args.settings))) {
    promises.push_back({{"promise", name}, {"breach", or_null(violation)}});
    text += violation ? fmt::format("BROKEN  {}: {}\n", name, printable(*violation))
                      : fmt::format("kept    {}\n", name);
    broken |= violation.has_value();
  }
  print_either(args, {{"promises", promises}}, text);
  return broken ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
