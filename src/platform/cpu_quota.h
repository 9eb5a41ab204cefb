#pragma once

#include <optional>

#include "src/platform/files.h"

namespace ebbwork {

// The CPUs' worth of time that this process's cgroups allow, as `docker --cpus` and systemd's
// CPUQuota= set it; nothing if there is no limit. `root` holds proc and sys.
std::optional<double> cpu_quota(const fs::path& root = "/");

}  // namespace ebbwork
