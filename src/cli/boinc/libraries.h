// A client in a container, such as Flatpak's or Docker's, has other shared libraries than its host.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::cli {

inline constexpr std::string_view kUseTheArchive =
    "Attach with the ebbwork of the archive, which carries its libraries";

// The names of the files in a folder that the archive carries beside its executables.
std::vector<std::string> bundled_names(const fs::path& folder);

// Gives nothing if the client of `data_dir` can load `program`, or if that cannot be told.
std::optional<std::string> why_client_cannot_load(const fs::path& program,
                                                  const fs::path& data_dir);

}  // namespace ebbwork::cli
