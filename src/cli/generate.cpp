#include <algorithm>

#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

std::string chosen_size(const sdk::AppInfo& app, const std::string& asked) {
  const std::vector<std::string>& sizes = app.generated_sizes;
  if (sizes.empty()) throw InputError("", fmt::format("the app {} generates no inputs", app.name));
  const auto size =
      asked.empty() ? sizes.begin() : std::ranges::find(sizes, to_lower(asked), to_lower);
  if (size != sizes.end()) return *size;
  throw InputError("", fmt::format("--size is {}, expected {}", excerpt(asked), one_of(sizes)));
}

}  // namespace

int generate(const Arguments& args) {
  const sdk::App& app = sdk::find_app(args.apps, args.app);
  if (args.output.empty() || fs::is_directory(args.output)) {
    throw InputError(args.output, "--output must name a file");
  }
  const sdk::GeneratedInput input = app.generate(chosen_size(app.info(), args.size), args.seed);
  make_folder(fs::absolute(args.output).parent_path());
  write_atomically(args.output, bytes_of(input.contents));
  print_either(args, {{"file", args.output}, {"planted", table_json(input.planted)}},
               fmt::format("{}: {}\n{}", printable(args.output), printable(input.description),
                           format_table(input.planted)));
  return kExitDone;
}

}  // namespace ebbwork::cli
