#include <algorithm>
#include <nlohmann/json.hpp>

#include "ebbwork/base/error.h"
#include "ebbwork/base/files.h"
#include "ebbwork/base/text.h"
#include "ebbwork/cli/multibeam/commands.h"
#include "ebbwork/cli/output.h"
#include "ebbwork/multibeam/app.h"
#include "ebbwork/multibeam/unit/generator.h"

namespace ebbwork::cli {

std::vector<std::string> generated_sizes() {
  std::vector<std::string> names;
  names.reserve(multibeam::kSizes.size());
  for (const auto& [name, recipe] : multibeam::kSizes) names.emplace_back(name);
  return names;
}

int generate_unit(const GenerateOptions& options, const CommonOptions& common) {
  if (options.output.empty() || fs::is_directory(options.output)) {
    throw InputError(options.output, "--output must name a file");
  }
  const auto named = [&options](const auto& size) { return size.first == options.size; };
  multibeam::Recipe recipe = std::ranges::find_if(multibeam::kSizes, named)->second;
  recipe.seed = options.seed;
  const multibeam::GeneratedUnit unit = multibeam::generate_unit(recipe);
  make_folder(fs::absolute(options.output).parent_path());
  write_atomically(options.output, bytes_of(unit.text));

  const sdk::Summary planted = multibeam::summarise_signals(unit.planted);
  if (common.json) {
    print_json({{"file", options.output}, {"planted", table_json(planted)}});
  } else {
    print(fmt::format("{}: noise, with these signals planted\n{}", printable(options.output),
                      format_table(planted)));
  }
  return kExitDone;
}

}  // namespace ebbwork::cli
