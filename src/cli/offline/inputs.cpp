#include "src/cli/offline/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/permissions.h"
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

// Real work units have names like "16dc18ab.471.25016.10.37.208", so only a known extension is
// dropped from the name.
std::string task_name(const fs::path& path, const sdk::App& app) {
  const bool known =
      has_input_extension(path, app) ||
      to_lower(path.extension().native()) == fs::path(app.info().inputs.front()).extension();
  return known ? path.stem() : path.filename();
}

// It is empty for a file that cannot be read. The command that needs the file then says why.
Bytes start_of(const fs::path& file) {
  return copy_of(bytes_of(read_text(file, 16 << 10)));
}

// BOINC's files have no extension, though their names may end like "10.37.208" or "37.208.vlar".
// A file with any other extension may be a backup.
bool has_name_from_boinc(const fs::path& file) {
  const auto is_number = [](const fs::path& extension) {
    return !extension.empty() && is_whole_number(extension.native().substr(1));
  };
  return !file.has_extension() || is_number(file.extension()) || is_number(file.stem().extension());
}

bool might_be_input(const fs::path& file, const sdk::App& app) {
  return has_input_extension(file, app) || app.recognise(start_of(file)) == sdk::FileKind::kInput;
}

bool is_input(const fs::path& file, const sdk::App& app) {
  return has_input_extension(file, app) || (has_name_from_boinc(file) && might_be_input(file, app));
}

std::string ending_of_results(const sdk::App& app) {
  return sdk::result_ending(app.info(), app.info().outputs.front());
}

bool has_result_ending(const fs::path& file, const sdk::App& app) {
  return to_lower(file.native()).ends_with(to_lower(ending_of_results(app)));
}

using FileTest = bool (*)(const fs::path&, const sdk::App&);

bool is_hidden(const fs::path& path) {
  return path.filename().native().starts_with('.');
}

// The folder itself comes first.
std::vector<fs::path> folders_from(const fs::path& top, const Recursion& recursion) {
  std::vector<fs::path> folders = {top};
  if (!recursion.is_wanted) return folders;
  for (const fs::path& entry : entries_of(top)) {
    std::error_code ignored;
    if (!is_hidden(entry) && fs::is_directory(fs::symlink_status(entry, ignored)) &&
        !fs::equivalent(entry, recursion.output_folder, ignored) &&
        !fs::equivalent(entry, recursion.output_folder / kReplacedFolder, ignored)) {
      std::ranges::move(folders_from(entry, recursion), std::back_inserter(folders));
    }
  }
  return folders;
}

// The wanted files of a folder, in name order. Hidden ones are left out, such as the "._" files
// that macOS leaves beside all others. Whatever is not a readable folder has none.
std::vector<fs::path> files_in(const fs::path& folder, FileTest wanted, const sdk::App& app) {
  return filtered(entries_of(folder),
                  [&](const fs::path& file) { return !is_hidden(file) && wanted(file, app); });
}

std::string what_a_task_takes(const sdk::Files& files) {
  return fmt::format("each task takes {} files, its {}", files.inputs.size(),
                     fmt::join(files.inputs, " and then its "));
}

// A task that takes all its inputs from one file.
NamedInput task_of(const fs::path& file, const sdk::App& app, const sdk::Files& files) {
  return {std::vector(files.inputs.size(), file), task_name(file, app)};
}

// An ending that only other options give to results counts only if the first result lies beside it.
bool is_earlier_result(std::string_view path, const sdk::AppInfo& app, const sdk::Files& files) {
  const auto is_written_now = [&](const std::string& output) {
    return path.ends_with('.' + sdk::result_ending(app, output));
  };
  const auto lies_beside_a_result = [&](const std::string& ending) {
    return path.ends_with('.' + ending) &&
           fs::exists(std::string(path.substr(0, path.size() - ending.size())) +
                      sdk::result_ending(app, files.outputs.front()));
  };
  return std::ranges::any_of(files.outputs, is_written_now) ||
         std::ranges::any_of(all_result_endings(app, files), lies_beside_a_result);
}

// Whether a file that might be an input is taken for one. `usual_names` are the names of the tasks
// in its folder whose files have the usual extension.
bool is_task(const fs::path& file, const sdk::App& app, const sdk::Files& files,
             const std::set<std::string>& usual_names) {
  if (files.inputs.size() > 1) return is_archive(file, app);
  if (has_usual_extension(file, app)) return true;
  // An archive that lies beside plain inputs may hold anything.
  if (is_archive(file, app)) return usual_names.empty();
  // The results of "a.wu" and "a" would have the same names.
  return has_name_from_boinc(file) && !usual_names.contains(task_name(file, app));
}

// What a search of folders has left out.
struct Leftovers {
  std::vector<fs::path> passed_over;  // the app could read these
  std::size_t count = 0;
};

std::vector<NamedInput> tasks_in(const fs::path& folder, const sdk::App& app,
                                 const sdk::Files& files, Leftovers& leftovers) {
  const auto all = filtered(entries_of(folder), [&](const fs::path& file) {
    std::error_code ignored;
    return !is_hidden(file) && !is_earlier_result(file.native(), app.info(), files) &&
           !fs::is_directory(file, ignored);
  });
  const auto candidates =
      filtered(all, [&app](const fs::path& file) { return might_be_input(file, app); });
  std::set<std::string> usual_names;
  for (const fs::path& file : candidates) {
    if (has_usual_extension(file, app)) usual_names.insert(task_name(file, app));
  }
  std::vector<NamedInput> tasks;
  for (const fs::path& file : candidates) {
    if (is_task(file, app, files, usual_names)) {
      tasks.push_back(task_of(file, app, files));
    } else {
      leftovers.passed_over.push_back(file);
    }
  }
  leftovers.count += all.size() - tasks.size();
  return tasks;
}

std::vector<NamedInput> tasks_from(const fs::path& top, const sdk::App& app,
                                   const sdk::Files& files, const Recursion& recursion,
                                   Leftovers& leftovers) {
  std::vector<NamedInput> tasks;
  for (const fs::path& folder : folders_from(top, recursion)) {
    if (const std::error_code error = obstacle_to(folder, kToRead))
      tasks.push_back(
          {{folder}, folder, Diagnostic{folder, 0, "cannot read the folder: " + error.message()}});
    for (NamedInput& task : tasks_in(folder, app, files, leftovers)) {
      if (folder != top) task.name = folder.lexically_relative(top) / task.name;
      tasks.push_back(std::move(task));
    }
  }
  if (!tasks.empty()) return tasks;
  if (files.inputs.size() > 1) {
    throw InputError(top, fmt::format("this is a folder, but {}; name those of one task after "
                                      "another",
                                      what_a_task_takes(files)));
  }
  const bool has_folders =
      !recursion.is_wanted && folders_from(top, {true, recursion.output_folder}).size() > 1;
  const std::string cause = fmt::format("the folder has no {} files{}", app.info().input_extension,
                                        has_folders ? "; -r looks in its folders too" : "");
  return {{{top}, top, Diagnostic{top, 0, cause}}};
}

// Drops a task that is listed twice, and fails one whose results would have another's names.
std::vector<NamedInput> with_distinct_names(std::vector<NamedInput> tasks) {
  std::vector<NamedInput> distinct;
  std::map<std::string, std::vector<fs::path>> owners;  // of each name
  for (NamedInput& task : tasks) {
    std::error_code error;
    if (!task.diagnostic && fs::exists(task.paths[0], error) &&
        !owners.emplace(task.name, task.paths).second) {
      const std::vector<fs::path>& owner = owners[task.name];
      if (fs::equivalent(owner[0], task.paths[0], error) &&
          std::equal(owner.begin() + 1, owner.end(), task.paths.begin() + 1)) {
        continue;
      }
      task.diagnostic = {task.paths[0], 0,
                         fmt::format("its result would replace that of {}; rename one of them",
                                     owner[0].native())};
    }
    distinct.push_back(std::move(task));
  }
  return distinct;
}

}  // namespace

InputList list_inputs(const std::vector<std::string>& arguments, const sdk::App& app,
                      const sdk::Files& files, const Recursion& recursion) {
  const auto each = std::ssize(files.inputs);
  if (each == 0) {
    throw InputError("", fmt::format("{} takes no input to name a task by", app.info().name));
  }
  std::vector<NamedInput> tasks;
  Leftovers leftovers;
  for (auto next = arguments.begin(); next != arguments.end();) {
    if (std::error_code error; fs::is_directory(*next, error)) {
      std::ranges::move(tasks_from(*next++, app, files, recursion, leftovers),
                        std::back_inserter(tasks));
    } else if (arguments.size() == 1 && is_archive(*next, app)) {
      tasks.push_back(task_of(*next++, app, files));
    } else if (arguments.end() - next >= each) {
      tasks.push_back({std::vector<fs::path>(next, next + each), task_name(*next, app)});
      next += each;
    } else {
      throw InputError("", fmt::format("{}, but {} {} given", what_a_task_takes(files),
                                       arguments.size(), arguments.size() == 1 ? "is" : "are"));
    }
  }
  for (const fs::path& file : leftovers.passed_over) {
    if (contains(arguments, file.native())) {
      --leftovers.count;
      continue;
    }
    fmt::print(stderr,
               "ebbwork: {} is passed over because of its name; to run it, give it by itself\n",
               printable(file.native()));
  }
  return {with_distinct_names(std::move(tasks)), leftovers.count};
}

std::set<std::string> all_result_endings(const sdk::AppInfo& app, const sdk::Files& files) {
  std::set<std::string> endings;
  for (const auto& outputs : {files.outputs, app.outputs}) {
    for (const std::string& output : outputs) endings.insert(sdk::result_ending(app, output));
  }
  for (const auto& [output, ending] : app.result_endings) endings.insert(ending);
  return endings;
}

Diagnostic with_users_path(Diagnostic diagnostic, const sdk::Files& files,
                           const std::vector<fs::path>& paths) {
  const auto named = std::ranges::find(files.inputs, diagnostic.file);
  if (named != files.inputs.end()) diagnostic.file = paths.at(named - files.inputs.begin());
  return diagnostic;
}

sdk::Input read_input(const fs::path& path, const sdk::App& app) {
  return sdk::take_input(app.info(), path, open_input(path));
}

sdk::Input read_result(const fs::path& path, const sdk::App& app) {
  return sdk::take_output(app.info(), path, open_input(path));
}

std::vector<fs::path> list_results(const std::vector<std::string>& arguments, const sdk::App& app,
                                   bool recursive) {
  std::vector<fs::path> results;
  for (const std::string& argument : arguments) {
    std::vector<fs::path> files;
    for (const fs::path& folder : folders_from(argument, {recursive, argument}))
      std::ranges::move(files_in(folder, has_result_ending, app), std::back_inserter(files));
    if (std::error_code error; !fs::is_directory(argument, error)) files = {argument};
    if (files.empty()) {
      throw InputError(argument, fmt::format("this folder has no *.{}", ending_of_results(app)));
    }
    std::ranges::copy(files, std::back_inserter(results));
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

fs::path first_known_folder(const fs::path& path, const sdk::Apps& apps, sdk::FileKind kind) {
  for (const fs::path& folder : folders_from(path, {true, path})) {
    if (app_recognising(folder, apps, kind) != nullptr) return folder;
  }
  return path;
}

const sdk::App& app_for(const fs::path& path, const sdk::Apps& apps, std::string_view name,
                        sdk::FileKind kind) {
  const sdk::App* const app = name.empty() ? app_recognising(path, apps, kind) : nullptr;
  return app != nullptr ? *app : sdk::find_app(apps, name);
}

}  // namespace ebbwork::cli
