#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

std::string chosen_size(const sdk::AppInfo& app, const std::string& asked) {
  const std::vector<std::string>& sizes = app.generated_sizes;
  if (sizes.empty()) throw InputError("", fmt::format("the app {} generates no inputs", app.name));
  if (asked.empty()) return sizes.front();
  const auto size = std::ranges::find(sizes, to_lower(asked), to_lower);
  if (size != sizes.end()) return *size;
  const std::vector<std::string_view> names(sizes.begin(), sizes.end());
  throw InputError("", fmt::format("--size is {}, expected {}", excerpt(asked), one_of(names)));
}

}  // namespace

int generate(const sdk::App& app, const GenerateOptions& options, const CommonOptions& common) {
  if (options.output.empty() || fs::is_directory(options.output)) {
    throw InputError(options.output, "--output must name a file");
  }
  const sdk::GeneratedInput input =
      app.generate(chosen_size(app.info(), options.size), options.seed);
  make_folder(fs::absolute(options.output).parent_path());
  write_atomically(options.output, bytes_of(input.contents));
  if (common.json) {
    print_json({{"file", options.output}, {"planted", table_json(input.planted)}});
  } else {
    print(fmt::format("{}: {}\n{}", printable(options.output), printable(input.description),
                      format_table(input.planted)));
  }
  return kExitDone;
}

}  // namespace ebbwork::cli
