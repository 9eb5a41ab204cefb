#include "ebbwork/sdk/app.h"

#include "ebbwork/base/error.h"
#include "ebbwork/base/text.h"

namespace ebbwork::sdk {

std::vector<std::string> names_of(const Apps& apps) {
  std::vector<std::string> names;
  for (const App* app : apps) names.push_back(app->info().name);
  return names;
}

const App& find_app(const Apps& apps, std::string_view name) {
  std::string known;
  for (const App* app : apps) {
    if (name.empty() || to_lower(name) == to_lower(app->info().name)) return *app;
    known += (known.empty() ? "" : ", ") + app->info().name;
  }
  throw InputError("", fmt::format("there is no app {}; this build has: {}", excerpt(name), known));
}

}  // namespace ebbwork::sdk
