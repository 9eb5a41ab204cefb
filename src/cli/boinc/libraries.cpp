#include "src/cli/boinc/libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/platform/bundled_files.h"
#include "src/platform/process.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

// Distributions differ in where they keep libraries, so several folders are tried.
bool has_library(const fs::path& root, const fs::path& library) {
  const fs::path ours = library.parent_path().relative_path();
  const std::array<fs::path, 4> folders = {ours, "usr" / ours, "usr/lib64", "usr/lib"};
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return can_access(root / folder / library.filename(), kToFind);
  });
}

}  // namespace

std::vector<std::string> bundled_names(const fs::path& folder) {
  return filtered(transformed(list_folder(folder),
                              [](const fs::path& file) { return file.filename().string(); }),
                  is_bundled);
}

std::optional<std::string> why_client_cannot_load(const fs::path& program,
                                                  const fs::path& data_dir) {
  if (!bundled_names(program.parent_path()).empty()) return std::nullopt;
  std::error_code hidden;
  if (fs::equivalent(data_dir, flatpak_data_dir(), hidden)) {
    return "the client runs in Flatpak, which lacks this build's libraries";
  }
  const std::optional<fs::path> client = find_client_process(data_dir);
  if (!client || fs::equivalent(*client / "root", "/", hidden) || hidden) return std::nullopt;

  // ldd runs the loader that a program names, so it is given only this installation's own programs.
  const std::string listing =
      output_of({"ldd", sibling_executable(program.filename().native())}).value_or("");
  std::vector<std::string> missing;
  for (const std::string_view word : split(listing, " \t\n")) {
    if (word.starts_with('/') && !has_library(*client / "root", word)) {
      missing.push_back(fs::path(word).filename());
    }
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format("the client runs in a container that lacks {}", fmt::join(missing, ", "));
}

}  // namespace ebbwork::cli
