#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork::cli {

// The systemd service in which a package runs the client.
//
// The kernel divides the CPUs among cgroups by their weights, and a thread's priority counts only
// within its own. So tasks at idle priority in system.slice take as much as a user's whole session
// does. Two drop-ins move the service to a top-level slice that gets only idle time. The service
// may not change cgroups, so the dispatcher cannot do that itself.
class ClientService {
public:
  struct DropIn {
    std::string_view path;
    std::string_view text;
  };
  static constexpr std::array kDropIns = {
      DropIn{"/etc/systemd/system/boinc.slice.d/ebbwork.conf",
             "# Written by `ebbwork attach`, and removed by `ebbwork detach`.\n"
             "[Slice]\n"
             "# systemd before version 252 does not know \"idle\", and keeps the 1.\n"
             "CPUWeight=1\n"
             "CPUWeight=idle\n"},
      DropIn{"/etc/systemd/system/boinc-client.service.d/ebbwork.conf",
             "# Written by `ebbwork attach`, and removed by `ebbwork detach`.\n"
             "# In this slice, BOINC gets only the CPU time that no other program wants.\n"
             "[Service]\n"
             "Slice=boinc.slice\n"}};

  // Gives nothing unless this machine has cgroups of version 2, and such a service for `data_dir`.
  static std::optional<ClientService> of(const fs::path& data_dir);

  // Writes or removes one of kDropIns, and tells systemd. Only root may do that.
  static void set_drop_in(const fs::path& path, const std::optional<std::string>& contents);
  [[nodiscard]] static bool has_drop_ins();

  // Whether the machine's administrator has chosen its slice.
  [[nodiscard]] bool has_own_slice() const;

  [[nodiscard]] bool is_running() const { return !cgroup_.empty(); }

  // Whether it is running in a top-level cgroup that yields to all others.
  [[nodiscard]] bool yields() const;

private:
  ClientService(std::string_view slice, std::string_view cgroup) : slice_(slice), cgroup_(cgroup) {}

  std::string slice_;  // for its next start
  std::string cgroup_;
};

}  // namespace ebbwork::cli
