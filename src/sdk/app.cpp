#include "ebbwork/sdk/app.h"

#include <algorithm>

#include "ebbwork/base/error.h"

namespace ebbwork::sdk {

std::optional<std::string> App::spot_check(const JobData& data, Step step, SliceRunner& suspect,
                                           SliceRunner& trusted) const {
  if (info().repeatability != Repeatability::kExact) return std::nullopt;
  const Slice slice{step, step + 1, {}};
  if (suspect.run(data, slice) == trusted.run(data, slice)) return std::nullopt;
  return fmt::format("its output for step {} is not the CPU's", step);
}

std::optional<std::string> App::compare(const Input& expected, const Input& actual) const {
  if (expected.bytes == actual.bytes) return std::nullopt;
  const auto place = std::ranges::mismatch(expected.bytes, actual.bytes).in1;
  return fmt::format("they differ from byte {} on", place - expected.bytes.begin() + 1);
}

std::vector<std::string> names_of(const Apps& apps) {
  std::vector<std::string> names;
  for (const App* app : apps) names.push_back(app->info().name);
  return names;
}

const App& find_app(const Apps& apps, std::string_view name) {
  std::string known;
  for (const App* app : apps) {
    const AppInfo& info = app->info();
    if (info.outputs.empty()) throw Error(fmt::format("the app {} names no output", info.name));
    if (name.empty() || to_lower(name) == to_lower(info.name)) return *app;
    known += (known.empty() ? "" : ", ") + info.name;
  }
  throw InputError("", fmt::format("there is no app {}; this build has: {}", excerpt(name), known));
}

}  // namespace ebbwork::sdk
