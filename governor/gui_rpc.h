#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "governor/client_task.h"
#include "governor/lease.h"

namespace ebbwork::governor {

// A connection to the BOINC client on this machine. Every call may block for up to 30 s, and throws
// Error if the client does not answer. The connection is of no more use after that.
class GuiRpc {
public:
  enum class Work : std::uint8_t { kAll, kOnGpus };

  explicit GuiRpc(int port);

  // Only set_mode() needs this. The client hangs up if it refuses the password.
  void authorize(const std::filesystem::path& password_file);

  // The tasks that have a slot, without their facts.
  std::vector<ClientTask> active_tasks();

  ClientMode mode(Work work);
  void set_mode(Work work, ClientMode::Setting setting, Seconds duration);

private:
  // The reply is valid until the next call.
  std::string_view call(std::string_view request);

  Fd socket_;
  std::string reply_;
};

// Reads the client's answer to <get_results>.
std::vector<ClientTask> parse_results(std::string_view reply);

}  // namespace ebbwork::governor
