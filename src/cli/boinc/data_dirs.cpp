#include "ebbwork/cli/boinc/data_dirs.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "ebbwork/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

// Where `attach` keeps a link to each data directory that it has used.
fs::path links_folder(const fs::path& state_dir) {
  return state_dir / "attached";
}

}  // namespace

std::vector<fs::path> known_data_dirs(const fs::path& state_dir) {
  std::vector<fs::path> candidates = protocol::list_folder(links_folder(state_dir));
  candidates.insert(candidates.end(),
                    {"/var/lib/boinc-client", "/var/lib/boinc", protocol::home_dir() / "BOINC",
                     protocol::home_dir() / ".var/app/edu.berkeley.BOINC"});
  std::vector<fs::path> found;
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    const fs::path real = fs::canonical(candidate, absent);
    if (!absent && std::ranges::find(found, real) == found.end()) found.push_back(real);
  }
  return found;
}

void remember_data_dir(const fs::path& state_dir, const fs::path& data_dir) {
  const fs::path real = fs::canonical(data_dir);
  if (std::ranges::count(known_data_dirs(state_dir), real) > 0) return;
  make_folder(links_folder(state_dir));
  const std::string name = fmt::format("{:016x}", Hash().add(bytes_of(real.native())).value());
  fs::create_directory_symlink(real, links_folder(state_dir) / name);
}

bool is_client_running(const fs::path& data_dir) {
  const Fd file(open((data_dir / "lockfile").c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return errno != ENOENT;
  struct flock holder{};
  holder.l_type = F_WRLCK;
  return fcntl(file.get(), F_GETLK, &holder) != 0 || holder.l_type != F_UNLCK;
}

}  // namespace ebbwork::cli
