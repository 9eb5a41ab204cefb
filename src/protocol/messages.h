// What stubs, the dispatcher and the command line say to each other. Any change here needs a new
// ipc::kVersion.
//
//   stub                              dispatcher
//   Hello                        ->
//                                <-   Welcome, or Failure
//   Start, with the task's files ->
//   Grant, SaveCheckpoint        ->
//                                <-   Progress, Notice, Checkpoint, LimitState
//                                <-   Done, or Failure
//
// A stub that has heard nothing for a while sends Ping, and gets it back.
//
// Closing the connection ends the task and its grant. `ebbwork run` has a connection to each of its
// stubs, on which it sends Grant and Quit, and gets Progress, Notice, and Done or Failure. Anyone
// who can reach the dispatcher may send AskStatus, once, and gets Status.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "src/base/failure.h"
#include "src/ipc/channel.h"
#include "src/platform/event.h"

namespace ebbwork::protocol {

using Options = std::map<std::string, std::string>;

// Each setting is KEY=VALUE, and a key's last value counts. Throws InputError if one is not.
Options parse_settings(const std::vector<std::string>& settings);

struct Hello {
  // If it is empty, the app is the one that has the project's name for it, or else the default. A
  // volunteer's app_config.xml can replace the command line that names the app.
  std::string app;
  Options options;
  std::string project_app = {};

  static auto fields(auto& self) { return std::tie(self.app, self.options, self.project_app); }
};

// The logical names of the files that the app needs with those options.
struct Welcome {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  static auto fields(auto& self) { return std::tie(self.inputs, self.outputs); }
};

// A GPU, as the BOINC client names it, or by ebbwork's own number.
struct GpuShare {
  std::string type;
  std::int32_t device = -1;        // counted by vendor
  std::int32_t opencl_index = -1;  // counted by OpenCL platform
  double share = 1;
  std::optional<std::int32_t> number = std::nullopt;

  bool operator==(const GpuShare&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.type, self.device, self.opencl_index, self.share, self.number);
  }
};

// A suspended task has neither CPUs nor GPUs.
struct Grant {
  double cpus = 0;
  std::uint64_t memory_bytes = 0;  // 0 for no bound
  std::vector<GpuShare> gpus = {};
  double feeding_cpus = 0;  // of `cpus`, the fraction that came with a GPU

  [[nodiscard]] bool suspended() const { return cpus <= 0 && gpus.empty(); }

  bool operator==(const Grant&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.cpus, self.memory_bytes, self.gpus, self.feeding_cpus);
  }
};

inline constexpr int kMostCpus = 4096;

// Two checkpoints have to fit in one frame.
inline constexpr std::size_t kLargestCheckpoint = std::size_t{100} << 20;

// A dispatcher that crashes while it works on this task signals `crash_event`.
struct Start {
  std::string task;
  Grant grant;
  std::vector<Bytes> checkpoints;  // the latest first
  double waited_s = 0;             // from the LimitState on which its last run ended, if any
  std::string gpu_program = {};    // its absolute path, which is in no slot
  std::vector<SharedFile> inputs = {};
  std::vector<SharedFile> outputs = {};
  Event crash_event = {};

  static auto fields(auto& self) {
    return std::tie(self.task, self.grant, self.checkpoints, self.waited_s, self.gpu_program,
                    self.inputs, self.outputs, self.crash_event);
  }
};

struct SaveCheckpoint {};

// The answer to SaveCheckpoint. The outputs have to reach the disk before it does.
struct Checkpoint {
  Bytes bytes;  // empty if the task has not got far enough to have one

  static auto fields(auto& self) { return std::tie(self.bytes); }
};

// What one GPU has done.
struct GpuUse {
  std::int32_t number = 0;
  std::uint64_t slices = 0;
  double busy_s = 0;
  double planning_s = 0;  // not counted in busy_s
  double longest_launch_s = 0;
  std::map<std::string, double> kernel_seconds = {};
  std::string name = {};

  void add(const GpuUse& more);

  static auto fields(auto& self) {
    return std::tie(self.number, self.slices, self.busy_s, self.planning_s, self.longest_launch_s,
                    self.kernel_seconds, self.name);
  }
};

// The times and counts begin at the Start message.
struct Progress {
  double fraction = 0;
  double cpu_s = 0;
  std::uint64_t cpu_slices = 0;
  std::vector<GpuUse> gpus = {};
  std::uint64_t job_bytes = 0;     // of the dispatcher's memory, at most; 0 until the job is open
  std::uint64_t worker_bytes = 0;  // likewise, for each thread that works on it

  static auto fields(auto& self) {
    return std::tie(self.fraction, self.cpu_s, self.cpu_slices, self.gpus, self.job_bytes,
                    self.worker_bytes);
  }
};

// A line for the task's standard error.
struct Notice {
  std::string text;

  static auto fields(auto& self) { return std::tie(self.text); }
};

// What the limits are doing to a task. It is sent when that changes.
struct LimitState {
  enum class Degree : std::uint8_t {
    kNone,
    kSlowed,
    kStopped,
    kStarved,   // stopped for so long that the grant should go back to the client
    kStranded,  // its GPU keeps failing, and the pool has nothing else
  };

  Degree degree = Degree::kNone;
  std::string rule = {};      // the rule that has stopped it, or the GPU's fault
  double return_after_s = 0;  // if it is starved or stranded
  double waited_s = 0;        // if it is starved

  bool operator==(const LimitState&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.degree, self.rule, self.return_after_s, self.waited_s);
  }
};

// The outputs are complete.
struct Done {
  std::string cpu = {};                    // its model and its instruction set
  std::vector<std::string> findings = {};  // a few lines

  static auto fields(auto& self) { return std::tie(self.cpu, self.findings); }
};

// The file that it names, if any, is a logical name.
using ebbwork::Failure;

// Tells a stub to save a checkpoint and exit.
struct Quit {};

struct Ping {};

struct AskStatus {};

struct TaskStatus {
  std::string name;
  std::string app;
  Grant grant;
  Progress progress;
  double fraction_per_s = 0;                    // lately; 0 if not known yet
  double allowed_cpus = 0;                      // under the limits
  std::vector<std::int32_t> allowed_gpus = {};  // by number

  static auto fields(auto& self) {
    return std::tie(self.name, self.app, self.grant, self.progress, self.fraction_per_s,
                    self.allowed_cpus, self.allowed_gpus);
  }
};

// The state of a GPU that has been granted.
struct GpuStatus {
  enum class State : std::uint8_t { kWorking, kIdle, kExcluded, kBackingOff, kMissing };

  std::optional<std::int32_t> number;
  std::string name;
  State state = State::kIdle;
  std::int32_t pid = 0;  // 0 while it has no process
  std::uint32_t queues = 0;
  std::uint32_t faults = 0;
  std::string last_fault = {};
  double retry_in_s = 0;

  static auto fields(auto& self) {
    return std::tie(self.number, self.name, self.state, self.pid, self.queues, self.faults,
                    self.last_fault, self.retry_in_s);
  }
};

struct Status {
  std::int32_t pid = 0;
  double pool_cpus = 0;
  std::uint32_t workers = 0;
  std::vector<TaskStatus> tasks;
  Bytes rule_result;  // an encoded rules::RuleResult; empty before the first
  std::vector<GpuStatus> gpus = {};

  static auto fields(auto& self) {
    return std::tie(self.pid, self.pool_cpus, self.workers, self.tasks, self.rule_result,
                    self.gpus);
  }
};

using Message = std::variant<Hello, Welcome, Start, Grant, SaveCheckpoint, Checkpoint, Progress,
                             Notice, Done, Failure, Quit, AskStatus, Status, LimitState, Ping>;

using Connection = ipc::Channel<Message>;

}  // namespace ebbwork::protocol
