#include "ebbwork/cli/offline/inputs.h"

#include <algorithm>
#include <map>

#include "ebbwork/base/text.h"

namespace ebbwork::cli {
namespace {

// Real work units have names like "16dc18ab.471.25016.10.37.208", so only known extensions go.
std::string task_name(const fs::path& path, const sdk::AppInfo& app) {
  const std::string extension = to_lower(path.extension().native());
  const bool known =
      extension == app.input_extension || extension == fs::path(app.inputs.front()).extension();
  return known ? path.stem() : path.filename();
}

std::vector<NamedInput> expand(const fs::path& argument, const sdk::AppInfo& app) {
  std::error_code error;
  if (!fs::is_directory(argument, error)) return {{argument, task_name(argument, app)}};

  std::vector<NamedInput> inputs;
  for (const fs::directory_entry& entry : fs::directory_iterator(argument, error)) {
    const fs::path& path = entry.path();
    // Hidden files include the "._" companions that macOS leaves beside every file.
    if (path.filename().native().starts_with('.')) continue;
    if (to_lower(path.extension().native()) != app.input_extension) continue;
    inputs.push_back({path, task_name(path, app)});
  }
  std::ranges::sort(inputs, {}, &NamedInput::path);
  if (!inputs.empty()) return inputs;
  const std::string cause = error ? "cannot read the folder: " + error.message()
                                  : fmt::format("the folder has no {} files", app.input_extension);
  return {{argument, argument, Flaw{argument, 0, cause}}};
}

}  // namespace

std::vector<NamedInput> list_inputs(const std::vector<std::string>& arguments,
                                    const sdk::AppInfo& app) {
  std::vector<NamedInput> inputs;
  std::map<std::string, fs::path> owners;  // of each name
  for (const std::string& argument : arguments) {
    for (NamedInput& input : expand(argument, app)) {
      std::error_code error;
      if (!input.flaw && fs::exists(input.path, error)) {
        const auto [owner, first] = owners.emplace(input.name, input.path);
        if (!first && fs::equivalent(owner->second, input.path, error)) continue;
        if (!first) {
          input.flaw = {input.path, 0,
                        fmt::format("its result would replace that of {}; rename one of them",
                                    owner->second.native())};
        }
      }
      inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

sdk::Input read_input(const std::string& path, const sdk::AppInfo& app) {
  const Fd file = open_input(path);
  if (size_of(file, path) > app.largest_input_bytes) {
    throw InputError(path, fmt::format("this is too large to be an input for {}", app.name));
  }
  return {path, read_all(file, path)};
}

const sdk::App& app_for(const fs::path& input, const sdk::Apps& apps) {
  for (const sdk::App* app : apps) {
    if (to_lower(input.extension().native()) == app->info().input_extension) return *app;
  }
  return *apps.front();
}

}  // namespace ebbwork::cli
