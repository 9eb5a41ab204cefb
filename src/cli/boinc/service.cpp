#include "src/cli/boinc/service.h"

#include <algorithm>
#include <map>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/process.h"

namespace ebbwork::cli {
namespace {

constexpr const char* kCgroupRoot = "/sys/fs/cgroup";

}  // namespace

std::optional<ClientService> ClientService::of(const fs::path& data_dir) {
  std::error_code absent;
  if (!fs::exists("/run/systemd/system", absent) ||
      !fs::exists(fs::path(kCgroupRoot) / "cgroup.controllers", absent)) {
    return std::nullopt;
  }
  const std::string lines = output_of({"systemctl", "show", "boinc-client.service",
                                       "--property=WorkingDirectory,Slice,ControlGroup"})
                                .value_or("");
  std::map<std::string_view, std::string_view> properties;
  for (const std::string_view line : split(lines, "\n")) {
    properties[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  if (!fs::equivalent(properties["WorkingDirectory"], data_dir, absent)) return std::nullopt;
  return ClientService(properties["Slice"], properties["ControlGroup"]);
}

void ClientService::set_drop_in(const fs::path& path, const std::optional<std::string>& contents) {
  const fs::path folder = path.parent_path();
  if (contents) {
    if (fs::create_directory(folder)) fs::permissions(folder, fs::perms{0755});
    write_atomically(path, bytes_of(*contents), fs::perms{0644});
  } else {
    fs::remove(path);
    if (fs::is_empty(folder)) fs::remove(folder);
  }
  if (!output_of({"systemctl", "daemon-reload"})) {
    throw Error(path.string() + ": it is changed, but `systemctl daemon-reload` has failed");
  }
}

bool ClientService::has_drop_ins() {
  return std::ranges::all_of(kDropIns, [](const DropIn& one) { return fs::exists(one.path); });
}

bool ClientService::has_own_slice() const {
  return slice_ != "boinc.slice" && (slice_ != "system.slice" || has_drop_ins());
}

bool ClientService::yields() const {
  const std::vector<std::string_view> levels = split(cgroup_, "/");
  if (levels.empty()) return false;
  const fs::path top = fs::path(kCgroupRoot) / levels.front();
  return read_number(top / "cpu.idle") == 1 || read_number(top / "cpu.weight") == 1;
}

}  // namespace ebbwork::cli
