#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/base/error.h"
#include "src/platform/files.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

struct NamedInput {
  fs::path path;     // as the user gave it
  std::string name;  // of its task, and the start of its results' names
  std::optional<Diagnostic> diagnostic = std::nullopt;
  std::vector<fs::path> further = {};  // the task's other inputs

  [[nodiscard]] std::vector<fs::path> paths() const;
};

struct InputList {
  std::vector<NamedInput> tasks;
  // Files in the folders that the app could read, but whose names are not those of inputs.
  std::vector<fs::path> passed_over;
};

// The files among `arguments`, and the app's inputs in each folder among them, in name order.
// A file that is named twice is listed once. If a task has several inputs, the arguments are those
// of one task after another; an archive holds all of them if it is the only argument or in a
// folder. Throws InputError if they do not come out even.
InputList list_inputs(const std::vector<std::string>& arguments, const sdk::App& reader,
                      const sdk::Files& files);

// How the names of an app's results can end: those of `files`, and those that other options give.
std::set<std::string> all_result_endings(const sdk::AppInfo& app, const sdk::Files& files);

// The files among `arguments`, and the app's first outputs in each folder among them. Throws
// InputError for a folder that has none.
std::vector<fs::path> list_results(const std::vector<std::string>& arguments, const sdk::App& app);

// An app knows a file by its logical name, and the user by its path.
Diagnostic with_users_path(Diagnostic diagnostic, const sdk::Files& files,
                           const std::vector<fs::path>& paths);

// From each KEY=VALUE. Throws InputError.
sdk::Options parse_settings(const std::vector<std::string>& settings);

// For a command that opens it in its own process. Throws InputError.
sdk::Input read_input(const std::string& path, const sdk::AppInfo& app);

// The first app for which that file, or one in that folder, is of that kind, by its name or by how
// it begins. Null if there is none.
const sdk::App* app_recognising(const fs::path& path, const sdk::Apps& apps,
                                sdk::FileKind kind = sdk::FileKind::kInput);

// The app of that name. With none, the one that recognises the path, or failing that the default.
const sdk::App& app_for(const fs::path& path, const sdk::Apps& apps, std::string_view name = {},
                        sdk::FileKind kind = sdk::FileKind::kInput);

}  // namespace ebbwork::cli
