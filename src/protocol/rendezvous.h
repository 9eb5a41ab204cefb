#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/platform/files.h"
#include "src/protocol/messages.h"

namespace ebbwork::protocol {

// The BOINC client counts a process as foreign load unless its name has "boinc" in it.
inline constexpr std::string_view kDispatcherName = "boinc-ebbwork";
inline constexpr std::string_view kGpuProcessName = "boinc-ebbwork-gpu";
inline constexpr std::string_view kStubName = "ebbwork-stub";

// The state directory has one such file for each dispatcher. Some may have been left by a
// dispatcher that was killed.
inline constexpr std::string_view kSocketExtension = ".socket";

// The socket at which one build's dispatcher and its stubs meet.
class Rendezvous {
public:
  // The socket is named after a hash of `dispatcher`, the executable, and of this process's
  // cores and resource limits, since a dispatcher inherits those from the stub that starts it. A
  // dispatcher follows one rule file, so a `rule_file` other than the state directory's counts too.
  Rendezvous(const fs::path& state_dir, fs::path dispatcher, fs::path rule_file = {});

  [[nodiscard]] const fs::path& socket() const { return socket_; }

  // For a task that must have a dispatcher to itself.
  [[nodiscard]] Rendezvous private_to(const fs::path& slot) const;

  // Processes that call this together all reach the same dispatcher. The socket is listening before
  // the dispatcher starts, so nobody has to wait for that.
  [[nodiscard]] Connection connect_or_start() const;

private:
  void start_dispatcher() const;

  fs::path dispatcher_;
  fs::path rule_file_;
  fs::path socket_;
};

// Gives nothing if no dispatcher is there. Throws Error if one is there but does not answer.
std::optional<Status> ask_status(const fs::path& socket);

}  // namespace ebbwork::protocol
