#include "src/protocol/state_dir.h"

#include "src/base/error.h"

namespace ebbwork::protocol {
namespace {

constexpr std::string_view kClientStateFolder = "ebbwork";

}  // namespace

fs::path client_state_dir(const fs::path& data_dir, const fs::path& project) {
  return data_dir / kClientStateFolder / project;
}

fs::path make_client_state_dir(const fs::path& data_dir, const fs::path& project) {
  if (make_shared_folders(data_dir, kClientStateFolder / project))
    return client_state_dir(data_dir, project);
  // Debian's data directory is closed to its group.
  throw Error((data_dir / kClientStateFolder).string() +
              ": permission denied: it has yet to be created; run `ebbwork attach` with sudo, or "
              "wait for the first task");
}

std::vector<fs::path> client_state_dirs(const fs::path& data_dir) {
  return list_folder(data_dir / kClientStateFolder);
}

}  // namespace ebbwork::protocol
