#include "stub/environment.h"

#include <algorithm>
#include <sstream>

#include "src/platform/process.h"
#include "src/platform/system.h"
#include "src/protocol/state_dir.h"
#include "stub/boinc_client.h"

namespace ebbwork::stub {

void make_library_path_absolute() {
  const std::optional<std::string> inherited = environment_variable("LD_LIBRARY_PATH");
  if (!inherited) return;
  const fs::path slot = fs::current_path();
  std::istringstream entries(*inherited);
  std::string absolute;
  for (std::string entry; std::getline(entries, entry, ':');) {
    // The loader expands $ORIGIN and its kin.
    const fs::path folder =
        entry.starts_with('$') ? fs::path(entry) : (slot / entry).lexically_normal();
    if (folder / "" == slot / "") continue;
    absolute.append(absolute.empty() ? "" : ":").append(folder);
  }
  set_environment_variable("LD_LIBRARY_PATH", absolute);
}

protocol::Rendezvous find_rendezvous(const Arguments& arguments, const Client& client) {
  fs::path state_dir = arguments.state_dir;
  if (state_dir.empty() && client.present()) {
    const Assignment& assignment = client.assignment();
    state_dir =
        protocol::make_client_state_dir(assignment.data_dir, assignment.project_dir.filename());
  } else if (state_dir.empty()) {
    state_dir = default_state_dir();
  }
  return {state_dir, find_program(protocol::kDispatcherName, client), arguments.rule_file};
}

// A project gives its files versioned names, and puts the logical ones in the slot.
fs::path find_program(std::string_view name, const Client& client) {
  if (!client.present() || !fs::exists(name)) return sibling_executable(name);
  return fs::absolute(BoincClient::resolve(std::string(name))).lexically_normal();
}

protocol::Grant grant_of(const Arguments& arguments, const Client& client) {
  protocol::Grant grant = client.assignment().grant;
  grant.cpus = client.present() ? std::min(grant.cpus, arguments.threads.value_or(grant.cpus))
                                : arguments.threads.value_or(arguments.gpus.empty() ? 1 : 0);
  grant.cpus *= client.assignment().cpu_share;
  // A client names the GPU on the command line if it takes the app for an old one.
  if (arguments.device && (grant.gpus.empty() || grant.gpus.front().device < 0)) {
    grant.gpus.resize(1);
    grant.gpus.front().device = *arguments.device;
  }
  if (!client.present() && !arguments.gpus.empty()) grant.gpus = arguments.gpus;
  return grant;
}

}  // namespace ebbwork::stub
