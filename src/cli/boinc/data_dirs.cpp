#include "src/cli/boinc/data_dirs.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/sensors/process.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

// In this folder, `attach` keeps a link to each data directory that it has used.
fs::path links_folder(const fs::path& state_dir) {
  return state_dir / "attached";
}

// Only root and the process's own user may see its working folder. Anyone may see its command line.
bool works_in(const fs::path& process, const fs::path& data_dir) {
  std::error_code hidden;
  const bool same = fs::equivalent(process / "cwd", data_dir, hidden);
  if (!hidden) return same;
  const fs::path named = word_after("--dir", read_text(process / "cmdline"), {"\0", 1});
  return named.is_absolute() && fs::equivalent(named, data_dir, hidden);
}

}  // namespace

fs::path flatpak_data_dir() {
  return home_dir() / ".var/app/edu.berkeley.BOINC";
}

std::vector<fs::path> known_data_dirs(const fs::path& state_dir) {
  std::vector<fs::path> candidates = list_folder(links_folder(state_dir));
  candidates.insert(candidates.end(), {"/var/lib/boinc-client", "/var/lib/boinc",
                                       home_dir() / "BOINC", flatpak_data_dir()});
  std::vector<fs::path> found;
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    const fs::path real = fs::canonical(candidate, absent);
    if (!absent && !contains(found, real)) found.push_back(real);
  }
  return found;
}

void remember_data_dir(const fs::path& state_dir, const fs::path& data_dir) {
  const fs::path real = fs::canonical(data_dir);
  if (contains(known_data_dirs(state_dir), real)) return;
  make_folder(links_folder(state_dir));
  const std::string name = fmt::format("{:016x}", Hash().add(bytes_of(real.native())).value());
  fs::create_directory_symlink(real, links_folder(state_dir) / name);
}

std::optional<fs::path> find_client_process(const fs::path& data_dir) {
  for (const fs::path& process : list_folder("/proc")) {
    if (is_whole_number(process.filename().native()) &&
        rules::is_boinc_client(read_line(process / "comm")) && works_in(process, data_dir)) {
      return process;
    }
  }
  return std::nullopt;
}

// With --allow_multiple_clients, the client takes no lock.
bool is_client_running(const fs::path& data_dir) {
  return may_be_locked(data_dir / "lockfile") || find_client_process(data_dir);
}

}  // namespace ebbwork::cli
