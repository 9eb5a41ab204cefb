// The archive has more files beside the executables: libraries, and perhaps wisdom and compiled
// kernels. Each is named ebbwork_HASH_NAME, with a hash of its contents, so that those of several
// builds can share a project's folder.
#pragma once

#include <string_view>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork {

bool is_bundled(std::string_view file_name);

// The bundled files beside the running executable, in name order: all, or those with that NAME.
std::vector<fs::path> find_bundled(std::string_view name = {});

}  // namespace ebbwork
