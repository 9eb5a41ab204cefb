// Bundled files is what the archive carries beside the executables: libraries, and perhaps wisdom
// and compiled kernels. Each file is named ebbwork_HASH_NAME, with a hash of its contents, so that
// those of several builds can share a project's folder.
#pragma once

#include <string_view>
#include <vector>

#include "src/base/files.h"

namespace ebbwork {

bool is_bundled(std::string_view file_name);

// The running executable's, in name order: all, or those with that NAME.
std::vector<fs::path> find_bundled(std::string_view name = {});

}  // namespace ebbwork
