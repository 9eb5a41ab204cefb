#include "rules/sensors/idle_time.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "src/platform/file_stamp.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

// These give the Unix time of the last input.

double input_by_daemon(const fs::path& root, double time) {
  const std::string bytes = read_text(root / "dev/shm/idle_detect_shmem");
  std::array<std::int64_t, 2> times{};
  if (bytes.size() < sizeof times) return kUnknown;
  std::memcpy(times.data(), bytes.data(), sizeof times);
  const auto [updated, input] = times;
  const double age = time - static_cast<double>(updated);
  return age <= 60 && age >= -10 && input > 0 ? static_cast<double>(input) : kUnknown;
}

// The kernel notes a terminal's last input as its time of access, to within 8 s.
double input_by_terminals(const fs::path& root) {
  if (!entries_of(root / "sys/class/input", "mouse").empty()) return kUnknown;
  std::vector<fs::path> terminals = entries_of(root / "dev/pts");
  for (const char* name : {"tty1", "tty2", "tty3", "tty4", "tty5", "tty6", "ttyS0"}) {
    terminals.push_back(root / "dev" / name);
  }
  double latest = kUnknown;
  for (const fs::path& terminal : terminals) {
    const std::optional<WallTime> input = last_access(terminal);
    if (terminal.filename() != "ptmx" && input)
      latest = highest(latest, input->time_since_epoch().count());
  }
  return latest;
}

}  // namespace

double IdleTime::input_by_desktop(const std::optional<DesktopSession>& desktop, double unix_time) {
  locked_since_ = desktop && desktop->locked ? std::fmin(locked_since_, unix_time) : kUnknown;
  // Some desktops never report that they are idle, so "not idle" means nothing until one has.
  if (!desktop || desktop->idle_changed == 0) return locked_since_;
  return std::fmin(locked_since_, desktop->idle ? desktop->idle_changed : unix_time);
}

double IdleTime::seconds(const fs::path& root, WallTime time) {
  const double unix_time = time.time_since_epoch().count();
  double input = input_by_daemon(root, unix_time);
  if (!known(input)) {
    // Asking a logind that is not running would start it.
    const bool has_seat = !read_text(root / "run/systemd/seats/seat0").empty();
    input = highest(input_by_desktop(has_seat ? logind_.active_desktop() : std::nullopt, unix_time),
                    input_by_terminals(root));
  }
  return known(input) ? std::max(unix_time - input, 0.0) : kUnknown;
}

}  // namespace ebbwork::rules
