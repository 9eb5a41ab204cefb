// What the governor tells `ebbwork status`. Any change here needs a new ipc::kVersion.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "rules/limits.h"
#include "src/ipc/channel.h"

namespace ebbwork::governor {

inline constexpr std::string_view kProgramName = "boinc-ebbwork-governor";

// The program's arguments are this flag, the data directory, the port of the client's GUI RPC, the
// state directory, the rule file or an empty word, and the names of ebbwork's own apps.
inline constexpr std::string_view kGovernFlag = "--govern";

// In the governor's state directory. Whoever connects is sent one Status.
inline constexpr std::string_view kSocketName = "governor-socket";

// How a task is kept to its limit.
enum class Method : std::uint8_t {
  kSignals,
  kDispatcher,          // it is ebbwork's own
  kClientOutOfReach,    // through the client, as its processes cannot be suspended
  kClientForTimeLimit,  // through the client, as it has used up much of its elapsed time
  kNone,                // it is not CPU intensive, so the client does not throttle it either
};

struct TaskLimit {
  double share = 1;  // of the time in which the rules let it work
  std::optional<rules::Origin> rule = std::nullopt;
  Method method = Method::kSignals;

  static auto fields(auto& self) { return std::tie(self.share, self.rule, self.method); }
};

struct TaskStatus {
  std::string name;
  std::string app;
  std::string project;
  std::int32_t pid = 0;  // 0 while it has no process
  double fraction_done = 0;
  double cpus = 0;
  bool uses_gpu = false;
  std::optional<std::int32_t> gpu;
  TaskLimit limit;

  static auto fields(auto& self) {
    return std::tie(self.name, self.app, self.project, self.pid, self.fraction_done, self.cpus,
                    self.uses_gpu, self.gpu, self.limit);
  }
};

// What the governor is doing with one of the client's modes.
enum class Suspension : std::uint8_t {
  kNone,
  kInForce,
  kOverridden,  // the volunteer has told the client to run
};

struct Status {
  std::int32_t pid = 0;
  std::string data_dir;
  bool connected = false;
  std::string problem;  // why it cannot reach the client, or cannot suspend it; empty if it can
  Suspension all_work = Suspension::kNone;
  Suspension gpu_work = Suspension::kNone;
  std::vector<TaskStatus> tasks;
  std::optional<rules::RuleResult> rule_result;

  static auto fields(auto& self) {
    return std::tie(self.pid, self.data_dir, self.connected, self.problem, self.all_work,
                    self.gpu_work, self.tasks, self.rule_result);
  }
};

using StatusChannel = ipc::Channel<Status>;

}  // namespace ebbwork::governor
