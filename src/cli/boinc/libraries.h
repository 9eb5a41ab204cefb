// A client in a container, such as Flatpak's or Docker's, has other shared libraries than its host.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork::cli {

inline constexpr std::string_view kUseTheArchive =
    "Attach with the ebbwork of the archive, which carries its libraries";

// Nothing if the client of `data_dir` can load `program`, or if that cannot be told.
std::optional<std::string> why_client_cannot_load(const fs::path& program,
                                                  const fs::path& data_dir);

}  // namespace ebbwork::cli
