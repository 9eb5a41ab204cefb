// See the kernel's admin-guide/cgroup-v2.rst and scheduler/sched-bwc.rst.
#include "src/platform/cpu_quota.h"

#include <algorithm>
#include <fstream>
#include <string>

#include "src/base/lists.h"
#include "src/base/text.h"

namespace ebbwork {
namespace {

// No limit is "max" in version 2 of cgroups, and -1 in version 1.
std::optional<double> quota_in(const fs::path& cgroup, bool version_2) {
  double quota_us = 0;
  double period_us = 0;
  if (version_2) {
    std::ifstream(cgroup / "cpu.max") >> quota_us >> period_us;
  } else {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period_us;
  }
  return quota_us > 0 && period_us > 0 ? std::optional(quota_us / period_us) : std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && !contains(split(controllers, ","), "cpu")) continue;
    // Every ancestor's limit applies. A container may have its own cgroup at the mount point, and
    // none of the folders that the path names.
    fs::path cgroup = root / "sys/fs/cgroup" / controllers;
    for (const fs::path& name : fs::path(path)) {
      cgroup /= name.relative_path();
      const std::optional<double> quota = quota_in(cgroup, version_2);
      if (quota) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

}  // namespace ebbwork
