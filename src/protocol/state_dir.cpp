#include "src/protocol/state_dir.h"

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/platform/system.h"

namespace ebbwork::protocol {
namespace {

constexpr std::string_view kClientStateFolder = "ebbwork";

void make_in(const fs::path& data_dir, const fs::path& folders, std::string_view remedy) {
  if (make_shared_folders(data_dir, folders)) return;
  // Debian's data directory is closed to its group.
  throw Error(fmt::format("{}: permission denied: it has yet to be created; {}",
                          machine_state_dir(data_dir).native(), remedy));
}

}  // namespace

fs::path machine_state_dir(const fs::path& data_dir) {
  return data_dir / kClientStateFolder;
}

fs::path client_state_dir(const fs::path& data_dir, const fs::path& project) {
  return machine_state_dir(data_dir) / project;
}

fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project) {
  make_in(data_dir, kClientStateFolder / project,
          "run `ebbwork attach` with sudo, or wait for the first task");
  return client_state_dir(data_dir, project);
}

fs::path make_machine_state_dir(const fs::path& data_dir) {
  make_in(data_dir, kClientStateFolder,
          "start the governor as the client's user, or run `ebbwork attach` with sudo");
  return machine_state_dir(data_dir);
}

std::vector<fs::path> client_state_dirs(const fs::path& data_dir) {
  return filtered(list_folder(machine_state_dir(data_dir)), [](const fs::path& entry) {
    std::error_code gone;
    return fs::is_directory(entry, gone);
  });
}

bool is_data_dir(const fs::path& folder) {
  return std::ranges::any_of(
      std::array{"projects", "client_state.xml", "gui_rpc_auth.cfg"},
      [&folder](const char* name) { return can_access(folder / name, kToFind); });
}

std::optional<fs::path> data_dir_of(const fs::path& state_dir) {
  const fs::path own = (state_dir / "").parent_path();
  for (const fs::path& folder : {own, own.parent_path()}) {
    if (folder.filename() == kClientStateFolder && is_data_dir(folder.parent_path())) {
      return folder.parent_path();
    }
  }
  return std::nullopt;
}

bool is_machine_state_dir(const fs::path& state_dir) {
  return data_dir_of(state_dir) == state_dir.parent_path();
}

std::string project_of(const fs::path& state_dir) {
  return is_machine_state_dir(state_dir.parent_path()) ? state_dir.filename() : "";
}

std::string host_prefix() {
  return fmt::format("{:08x}-", hash_of(bytes_of(boot_identity())) >> 32);
}

}  // namespace ebbwork::protocol
