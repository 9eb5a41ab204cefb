#include "ebbwork/cli/offline/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "ebbwork/base/text.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::cli {
namespace {

// Real work units have names like "16dc18ab.471.25016.10.37.208", so only known extensions go.
std::string task_name(const fs::path& path, const sdk::AppInfo& app) {
  const std::string extension = to_lower(path.extension().native());
  const bool known =
      extension == app.input_extension || extension == fs::path(app.inputs.front()).extension();
  return known ? path.stem() : path.filename();
}

// A folder's `outputs` from an earlier run are left out.
std::vector<NamedInput> expand(const fs::path& argument, const sdk::AppInfo& app,
                               const std::vector<std::string>& outputs) {
  std::error_code error;
  if (!fs::is_directory(argument, error)) return {{argument, task_name(argument, app)}};

  std::vector<NamedInput> inputs;
  for (const fs::directory_entry& entry : fs::directory_iterator(argument, error)) {
    const fs::path& path = entry.path();
    // Hidden files include the "._" companions that macOS leaves beside every file.
    if (path.filename().native().starts_with('.')) continue;
    if (to_lower(path.extension().native()) != app.input_extension) continue;
    const auto is_output = [&path](const std::string& name) {
      return path.native().ends_with('.' + name);
    };
    if (std::ranges::none_of(outputs, is_output)) inputs.push_back({path, task_name(path, app)});
  }
  std::ranges::sort(inputs, {}, &NamedInput::path);
  if (!inputs.empty()) return inputs;
  const std::string cause = error ? "cannot read the folder: " + error.message()
                                  : fmt::format("the folder has no {} files", app.input_extension);
  return {{argument, argument, Flaw{argument, 0, cause}}};
}

}  // namespace

std::vector<fs::path> NamedInput::paths() const {
  std::vector<fs::path> all = further;
  all.insert(all.begin(), path);
  return all;
}

std::vector<NamedInput> list_inputs(const std::vector<std::string>& arguments,
                                    const sdk::AppInfo& app, const sdk::Files& files) {
  const std::size_t each = files.inputs.size();
  if (each == 0) throw InputError("", fmt::format("{} takes no input to name a task by", app.name));
  if (arguments.size() % each != 0) {
    throw InputError("", fmt::format("each task takes {} files, its {}, but {} {} given", each,
                                     fmt::join(files.inputs, " and then its "), arguments.size(),
                                     arguments.size() == 1 ? "is" : "are"));
  }
  std::vector<NamedInput> inputs;
  std::map<std::string, NamedInput> owners;  // of each name
  for (std::size_t next = 0; next < arguments.size(); next += each) {
    const std::span group = std::span(arguments).subspan(next, each);
    const NamedInput whole{
        group[0], task_name(group[0], app), {}, {group.begin() + 1, group.end()}};
    for (NamedInput& input :
         each == 1 ? expand(group[0], app, files.outputs) : std::vector{whole}) {
      std::error_code error;
      if (!input.flaw && fs::exists(input.path, error)) {
        const auto [owner, first] = owners.emplace(input.name, input);
        if (!first && fs::equivalent(owner->second.path, input.path, error) &&
            owner->second.further == input.further) {
          continue;
        }
        if (!first) {
          input.flaw = {input.path, 0,
                        fmt::format("its result would replace that of {}; rename one of them",
                                    owner->second.path.native())};
        }
      }
      inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

Flaw with_users_path(Flaw flaw, const sdk::Files& files, const std::vector<fs::path>& paths) {
  const auto named = std::ranges::find(files.inputs, flaw.file);
  if (named != files.inputs.end()) flaw.file = paths.at(named - files.inputs.begin());
  return flaw;
}

sdk::Options parse_settings(const std::vector<std::string>& settings) {
  sdk::Options options;
  for (const std::string& setting : settings) {
    const auto [key, value] = protocol::Option::parse(setting);
    options[key] = value;
  }
  return options;
}

sdk::Input read_input(const std::string& path, const sdk::AppInfo& app) {
  return sdk::take_input(app, path, open_input(path));
}

const sdk::App& app_for(const fs::path& file, const sdk::Apps& apps, std::string_view name) {
  if (!name.empty()) return sdk::find_app(apps, name);
  std::set<std::string> extensions = {to_lower(file.extension().native())};
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(file, no_folder)) {
    extensions.insert(to_lower(entry.path().extension().native()));
  }
  for (const sdk::App* app : apps) {
    if (extensions.contains(app->info().input_extension)) return *app;
  }
  return sdk::find_app(apps, "");
}

}  // namespace ebbwork::cli
