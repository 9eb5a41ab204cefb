#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "ebbwork/base/error.h"
#include "ebbwork/base/files.h"
#include "ebbwork/base/text.h"
#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/output.h"
#include "ebbwork/multibeam/app.h"
#include "ebbwork/multibeam/unit/generator.h"

namespace ebbwork::cli {
namespace {

struct Size {
  std::string_view name;
  std::size_t samples;
  double chirp_share;
};

constexpr std::array kSizes = {Size{"tiny", 1 << 17, 0.02}, Size{"small", 1 << 20, 0.05},
                               Size{"large", 1 << 20, 1}};

}  // namespace

std::vector<std::string> generated_sizes() {
  std::vector<std::string> names;
  names.reserve(kSizes.size());
  for (const Size& size : kSizes) names.emplace_back(size.name);
  return names;
}

int generate(const GenerateOptions& options, const CommonOptions& common) {
  if (options.output.empty() || fs::is_directory(options.output)) {
    throw InputError(options.output, "--output must name a file");
  }
  const Size& size = *std::ranges::find(kSizes, options.size, &Size::name);
  const multibeam::GeneratedUnit unit = multibeam::generate_unit(
      {.seed = options.seed, .samples = size.samples, .chirp_share = size.chirp_share});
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
