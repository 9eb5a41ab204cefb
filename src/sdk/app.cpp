#include "src/sdk/app.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/lookup.h"
#include "src/platform/files.h"

namespace ebbwork::sdk {
namespace {

Input load(const AppInfo& app, std::string name, Fd file) {
  if (app.reads_in_pieces) return {std::move(name), {}, std::make_shared<Fd>(std::move(file))};
  Bytes bytes = read_all(file, name);
  return {std::move(name), std::move(bytes)};
}

}  // namespace

std::optional<std::string> App::spot_check(const JobData& data, Step step, SliceRunner& suspect,
                                           SliceRunner& trusted) const {
  if (info().repeatability != Repeatability::kExact) return std::nullopt;
  const Slice slice{step, step + 1, {}};
  if (suspect.run(data, slice) == trusted.run(data, slice)) return std::nullopt;
  return fmt::format("its output for step {} is not the CPU's", step);
}

std::optional<std::string> App::compare(const Input& expected, const Input& actual) const {
  const std::uint64_t shared = std::min(expected.size(), actual.size());
  std::uint64_t same = 0;
  Bytes ours;
  Bytes theirs;
  while (same < shared && ours == theirs) {
    ours.resize(std::min<std::uint64_t>(shared - same, 1U << 20));
    theirs.resize(ours.size());
    expected.read(same, ours);
    actual.read(same, theirs);
    same += std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  }
  if (same == expected.size() && same == actual.size()) return std::nullopt;
  return fmt::format("they differ from byte {} on", same + 1);
}

Report App::report(const Input& output) const {
  throw InputError(output.name, fmt::format("the app {} makes no reports", info().name));
}

Summary App::tabulate(const Input& output) const {
  throw InputError(output.name, fmt::format("the app {} makes no tables", info().name));
}

GeneratedInput App::generate(std::string_view /*size*/, std::uint64_t /*seed*/) const {
  throw InputError("", fmt::format("the app {} generates no inputs", info().name));
}

std::vector<Sample> App::samples() const {
  if (info().generated_sizes.empty() || info().inputs.size() != 1) return {};
  const std::string& size = info().generated_sizes.front();
  return {{size, generate(size, 1).contents}};
}

std::string result_ending(const AppInfo& app, const std::string& output) {
  return lookup(app.result_endings, output).value_or(output);
}

Input take_input(const AppInfo& app, std::string name, Fd file) {
  if (!app.reads_in_pieces && size_of(file, name) > app.largest_input_bytes) {
    throw InputError(name, fmt::format("this is no input for {}: it is over {} MiB", app.name,
                                       app.largest_input_bytes >> 20));
  }
  return load(app, std::move(name), std::move(file));
}

Input take_output(const AppInfo& app, std::string name, Fd file) {
  if (!app.reads_in_pieces && size_of(file, name) > app.largest_output_bytes) {
    throw InputError(
        name, fmt::format("it is over {} MiB, which is too large", app.largest_output_bytes >> 20));
  }
  return load(app, std::move(name), std::move(file));
}

std::vector<std::string> names_of(const Apps& apps) {
  return transformed(apps, [](const App* app) { return app->info().name; });
}

const App& find_app(const Apps& apps, std::string_view name) {
  for (const App* app : apps) {
    const AppInfo& info = app->info();
    if (info.outputs.empty()) throw Error(fmt::format("the app {} names no output", info.name));
    if (name.empty() || to_lower(name) == to_lower(info.name)) return *app;
  }
  throw InputError("", fmt::format("there is no app {}; this build has: {}", excerpt(name),
                                   fmt::join(names_of(apps), ", ")));
}

}  // namespace ebbwork::sdk
