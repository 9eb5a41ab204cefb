// Finds the inputs and results that a command's arguments mean, and the app that they are for.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/base/error.h"
#include "src/platform/files.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

// The files of one task.
struct NamedInput {
  std::vector<fs::path> paths;  // as the user gave them; messages name the task by the first
  std::string name;             // of the task, and the start of its results' names
  std::optional<Diagnostic> diagnostic = std::nullopt;  // why it cannot run, if that is known
};

struct InputList {
  std::vector<NamedInput> tasks;
  std::size_t skipped = 0;  // files in the folders that are neither inputs nor their results
};

// With recursion, a task's name begins with the way to its folder. It leaves out hidden folders,
// links to folders, and the output folder.
struct Recursion {
  bool is_wanted = false;
  fs::path output_folder;
};

// In an output folder, the results that those of another operation would have replaced.
inline constexpr std::string_view kReplacedFolder = "ebbwork-replaced";

// Lists the files among `arguments`, and the app's inputs in each folder among them, in name order.
// A file that is named twice is listed once. It says on standard error which files in those folders
// the app could read, but are passed over because of their names.
//
// If a task has several inputs, the arguments are those of one task after another. An archive holds
// all of them if it is the only argument or is in a folder. Throws InputError if some are missing.
InputList list_inputs(const std::vector<std::string>& arguments, const sdk::App& app,
                      const sdk::Files& files, const Recursion& recursion);

// How the names of an app's results can end: those of `files`, and those that other options give.
std::set<std::string> all_result_endings(const sdk::AppInfo& app, const sdk::Files& files);

// Lists the files among `arguments`, and the app's first outputs in each folder among them. Throws
// InputError for a folder that has none.
std::vector<fs::path> list_results(const std::vector<std::string>& arguments, const sdk::App& app,
                                   bool recursive = false);

// An app names a file by its logical name. This puts the path that the user gave in its place.
Diagnostic with_users_path(Diagnostic diagnostic, const sdk::Files& files,
                           const std::vector<fs::path>& paths);

// These are for a command that calls the app in its own process. They throw InputError.
sdk::Input read_input(const fs::path& path, const sdk::App& app);
sdk::Input read_result(const fs::path& path, const sdk::App& app);

// The first app that takes that file, or a file in that folder, for one of that kind, by its name
// or by how it begins. It is null if there is none.
const sdk::App* app_recognising(const fs::path& path, const sdk::Apps& apps,
                                sdk::FileKind kind = sdk::FileKind::kInput);

// The first folder at or below that path in which some app finds files of that kind, or else the
// path.
fs::path first_known_folder(const fs::path& path, const sdk::Apps& apps, sdk::FileKind kind);

// The app of that name. Without a name, it is the one that recognises the path, or else the
// default.
const sdk::App& app_for(const fs::path& path, const sdk::Apps& apps, std::string_view name = {},
                        sdk::FileKind kind = sdk::FileKind::kInput);

}  // namespace ebbwork::cli
