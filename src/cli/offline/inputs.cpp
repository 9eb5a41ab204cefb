#include "ebbwork/cli/offline/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

// These include the "._" companions that macOS leaves beside every file.
bool is_hidden(const fs::path& file) {
  return file.filename().native().starts_with('.');
}

// Empty for a file that cannot be read. The command that needs it says why.
Bytes start_of(const fs::path& file) try {
  Bytes start(16 << 10);
  start.resize(read_at(open_input(file), file.native(), 0, start).size());
  return start;
} catch (const InputError&) {
  return {};
}

bool has_input_extension(const fs::path& file, const sdk::App& app) {
  return to_lower(file.extension().native()) == app.info().input_extension;
}

// As BOINC's files are. One with another extension may be a backup.
bool is_input_without_extension(const fs::path& file, const sdk::App& app) {
  return !file.has_extension() && app.recognise(start_of(file)) == sdk::FileKind::kInput;
}

std::string ending_of_results(const sdk::App& app) {
  return sdk::result_ending(app.info(), app.info().outputs.front());
}

bool has_result_ending(const fs::path& file, const sdk::App& app) {
  return to_lower(file.native()).ends_with(to_lower(ending_of_results(app)));
}

using FileTest = bool (*)(const fs::path&, const sdk::App&);

// In name order. Whatever is not a folder that can be read has none.
std::vector<fs::path> files_in(const fs::path& folder, FileTest wanted, const sdk::App& app) {
  std::error_code ignored;
  std::vector<fs::path> files(fs::directory_iterator(folder, ignored), {});
  std::erase_if(files, [&](const fs::path& file) { return is_hidden(file) || !wanted(file, app); });
  std::ranges::sort(files);
  return files;
}

// A folder's `outputs` from an earlier run are left out.
std::vector<NamedInput> expand(const fs::path& argument, const sdk::App& reader,
                               const std::vector<std::string>& outputs) {
  const sdk::AppInfo& app = reader.info();
  std::error_code error;
  if (!fs::is_directory(argument, error)) return {{argument, task_name(argument, app)}};

  std::vector<fs::path> paths = files_in(argument, has_input_extension, reader);
  if (paths.empty()) paths = files_in(argument, is_input_without_extension, reader);
  std::vector<NamedInput> inputs;
  for (const fs::path& path : paths) {
    const auto is_output = [&](const std::string& name) {
      return path.native().ends_with('.' + sdk::result_ending(app, name));
    };
    if (std::ranges::none_of(outputs, is_output)) inputs.push_back({path, task_name(path, app)});
  }
  if (!inputs.empty()) return inputs;
  const fs::directory_iterator readable(argument, error);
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
                                    const sdk::App& reader, const sdk::Files& files) {
  const sdk::AppInfo& app = reader.info();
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
         each == 1 ? expand(group[0], reader, files.outputs) : std::vector{whole}) {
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

std::vector<fs::path> list_results(const std::vector<std::string>& arguments, const sdk::App& app) {
  std::vector<fs::path> results;
  for (const std::string& argument : arguments) {
    std::vector<fs::path> files = {argument};
    if (fs::is_directory(argument)) files = files_in(argument, has_result_ending, app);
    if (files.empty()) {
      throw InputError(argument, fmt::format("this folder has no *.{}", ending_of_results(app)));
    }
    std::ranges::move(files, std::back_inserter(results));
  }
  return results;
}

const sdk::App& app_for(const fs::path& path, const sdk::Apps& apps, std::string_view name,
                        sdk::FileKind kind) {
  if (!name.empty()) return sdk::find_app(apps, name);
  const Bytes start = start_of(path);
  const bool input = kind == sdk::FileKind::kInput;
  for (const sdk::App* app : apps) {
    if (has_input_extension(path, *app) || app->recognise(start) == kind ||
        !files_in(path, input ? has_input_extension : has_result_ending, *app).empty()) {
      return *app;
    }
  }
  for (const sdk::App* app : apps) {
    if (input ? !files_in(path, is_input_without_extension, *app).empty()
              : has_result_ending(path, *app)) {
      return *app;
    }
  }
  return sdk::find_app(apps, "");
}

}  // namespace ebbwork::cli
