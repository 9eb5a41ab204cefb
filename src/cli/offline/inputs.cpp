#include "src/cli/offline/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/base/text.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {
namespace {

// An archive holds all the inputs of a task.
bool is_archive(const fs::path& file, const sdk::App& app) {
  return file.has_extension() &&
         to_lower(file.extension().native()) == app.info().archive_extension;
}

bool has_usual_extension(const fs::path& file, const sdk::App& app) {
  return to_lower(file.extension().native()) == app.info().input_extension;
}

bool has_input_extension(const fs::path& file, const sdk::App& app) {
  return has_usual_extension(file, app) || is_archive(file, app);
}

// Real work units have names like "16dc18ab.471.25016.10.37.208", so only known extensions go.
std::string task_name(const fs::path& path, const sdk::App& app) {
  const bool known =
      has_input_extension(path, app) ||
      to_lower(path.extension().native()) == fs::path(app.info().inputs.front()).extension();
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

bool begins_like_input(const fs::path& file, const sdk::App& app) {
  return app.recognise(start_of(file)) == sdk::FileKind::kInput;
}

// BOINC's files have no extension, though their names may end like "10.37.208" or "37.208.vlar".
// A file with any other extension may be a backup.
bool has_name_from_boinc(const fs::path& file) {
  const auto is_number = [](const std::string& extension) {
    return extension.size() > 1 && std::ranges::all_of(extension.substr(1), is_digit);
  };
  return !file.has_extension() || is_number(file.extension()) || is_number(file.stem().extension());
}

bool is_input(const fs::path& file, const sdk::App& app) {
  return has_input_extension(file, app) ||
         (has_name_from_boinc(file) && begins_like_input(file, app));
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

std::string what_a_task_takes(const sdk::Files& files) {
  return fmt::format("each task takes {} files, its {}", files.inputs.size(),
                     fmt::join(files.inputs, " and then its "));
}

// The file is each of the task's inputs.
NamedInput task_of(const fs::path& file, const sdk::App& app, const sdk::Files& files) {
  return {file, task_name(file, app), {}, std::vector(files.inputs.size() - 1, file)};
}

// A name that only other options give to results counts only beside the first result.
void drop_earlier_results(std::vector<fs::path>& candidates, const sdk::AppInfo& app,
                          const sdk::Files& files) {
  const auto endings = all_result_endings(app, files);
  std::erase_if(candidates, [&](const fs::path& file) {
    const std::string_view path = file.native();
    const auto is_written_now = [&](const std::string& output) {
      return path.ends_with('.' + sdk::result_ending(app, output));
    };
    const auto lies_beside_a_result = [&](const std::string& ending) {
      return path.ends_with('.' + ending) &&
             fs::exists(std::string(path.substr(0, path.size() - ending.size())) +
                        sdk::result_ending(app, files.outputs.front()));
    };
    return std::ranges::any_of(files.outputs, is_written_now) ||
           std::ranges::any_of(endings, lies_beside_a_result);
  });
}

void add_folder(const fs::path& folder, const sdk::App& app, const sdk::Files& files,
                InputList& list) {
  const FileTest is_candidate = [](const fs::path& file, const sdk::App& reader) {
    return has_input_extension(file, reader) || begins_like_input(file, reader);
  };
  const bool single = files.inputs.size() == 1;
  const std::size_t before = list.tasks.size();
  std::vector<fs::path> candidates = files_in(folder, is_candidate, app);
  drop_earlier_results(candidates, app.info(), files);
  std::set<std::string> usual_names;
  for (const fs::path& file : candidates) {
    if (has_usual_extension(file, app)) usual_names.insert(task_name(file, app));
  }
  const auto is_task = [&](const fs::path& file) {
    if (!single) return is_archive(file, app);
    if (!is_input(file, app)) return false;
    if (has_usual_extension(file, app)) return true;
    // An archive that lies beside plain inputs may hold anything.
    if (is_archive(file, app)) return usual_names.empty();
    // Of "a.wu" and "a", only one can have the results' names.
    return !usual_names.contains(task_name(file, app));
  };
  for (const fs::path& file : candidates) {
    if (is_task(file)) {
      list.tasks.push_back(task_of(file, app, files));
    } else {
      list.passed_over.push_back(file);
    }
  }
  if (list.tasks.size() > before) return;
  if (!single) {
    throw InputError(folder, fmt::format("this is a folder, but {}; name those of one task after "
                                         "another",
                                         what_a_task_takes(files)));
  }
  std::error_code error;
  const fs::directory_iterator readable(folder, error);
  const std::string cause =
      error ? "cannot read the folder: " + error.message()
            : fmt::format("the folder has no {} files", app.info().input_extension);
  list.tasks.push_back({folder, folder, Diagnostic{folder, 0, cause}});
}

// Drops a task that is listed twice, and fails one whose results would have another's names.
std::vector<NamedInput> with_distinct_names(std::vector<NamedInput> tasks) {
  std::vector<NamedInput> distinct;
  std::map<std::string, NamedInput> owners;  // of each name
  for (NamedInput& input : tasks) {
    std::error_code error;
    if (!input.diagnostic && fs::exists(input.path, error)) {
      const auto [owner, first] = owners.emplace(input.name, input);
      if (!first && fs::equivalent(owner->second.path, input.path, error) &&
          owner->second.further == input.further) {
        continue;
      }
      if (!first) {
        input.diagnostic = {input.path, 0,
                            fmt::format("its result would replace that of {}; rename one of them",
                                        owner->second.path.native())};
      }
    }
    distinct.push_back(std::move(input));
  }
  return distinct;
}

}  // namespace

std::vector<fs::path> NamedInput::paths() const {
  std::vector<fs::path> all = further;
  all.insert(all.begin(), path);
  return all;
}

InputList list_inputs(const std::vector<std::string>& arguments, const sdk::App& reader,
                      const sdk::Files& files) {
  const std::size_t each = files.inputs.size();
  if (each == 0) {
    throw InputError("", fmt::format("{} takes no input to name a task by", reader.info().name));
  }
  InputList list;
  for (std::span rest(arguments); !rest.empty();) {
    const fs::path first = rest.front();
    std::size_t taken = 1;
    if (std::error_code error; fs::is_directory(first, error)) {
      add_folder(first, reader, files, list);
    } else if (arguments.size() == 1 && is_archive(first, reader)) {
      list.tasks.push_back(task_of(first, reader, files));
    } else if (rest.size() >= each) {
      taken = each;
      const std::span further = rest.subspan(1, each - 1);
      list.tasks.push_back({first, task_name(first, reader), {}, {further.begin(), further.end()}});
    } else {
      throw InputError("", fmt::format("{}, but {} {} given", what_a_task_takes(files),
                                       arguments.size(), arguments.size() == 1 ? "is" : "are"));
    }
    rest = rest.subspan(taken);
  }
  list.tasks = with_distinct_names(std::move(list.tasks));
  std::erase_if(list.passed_over, [&arguments](const fs::path& file) {
    return std::ranges::count(arguments, file.native()) > 0;
  });
  return list;
}

std::set<std::string> all_result_endings(const sdk::AppInfo& app, const sdk::Files& files) {
  std::set<std::string> endings;
  for (const std::string& output : files.outputs) endings.insert(sdk::result_ending(app, output));
  for (const std::string& output : app.outputs) endings.insert(sdk::result_ending(app, output));
  for (const auto& [output, ending] : app.result_endings) endings.insert(ending);
  return endings;
}

Diagnostic with_users_path(Diagnostic diagnostic, const sdk::Files& files,
                           const std::vector<fs::path>& paths) {
  const auto named = std::ranges::find(files.inputs, diagnostic.file);
  if (named != files.inputs.end()) diagnostic.file = paths.at(named - files.inputs.begin());
  return diagnostic;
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
    if (std::error_code error; fs::is_directory(argument, error)) {
      files = files_in(argument, has_result_ending, app);
    }
    if (files.empty()) {
      throw InputError(argument, fmt::format("this folder has no *.{}", ending_of_results(app)));
    }
    std::ranges::move(files, std::back_inserter(results));
  }
  return results;
}

const sdk::App* app_recognising(const fs::path& path, const sdk::Apps& apps, sdk::FileKind kind) {
  const Bytes start = start_of(path);
  const bool input = kind == sdk::FileKind::kInput;
  for (const sdk::App* app : apps) {
    if (has_input_extension(path, *app) || app->recognise(start) == kind ||
        !files_in(path, input ? has_input_extension : has_result_ending, *app).empty()) {
      return app;
    }
  }
  for (const sdk::App* app : apps) {
    if (input ? !files_in(path, is_input, *app).empty() : has_result_ending(path, *app)) return app;
  }
  // An app may not be able to tell its outputs from its inputs.
  for (const sdk::App* app : apps) {
    if (app->recognise(start) != sdk::FileKind::kUnknown) return app;
  }
  return nullptr;
}

const sdk::App& app_for(const fs::path& path, const sdk::Apps& apps, std::string_view name,
                        sdk::FileKind kind) {
  const sdk::App* const app = name.empty() ? app_recognising(path, apps, kind) : nullptr;
  return app != nullptr ? *app : sdk::find_app(apps, name);
}

}  // namespace ebbwork::cli
