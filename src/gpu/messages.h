// What a GPU's process and its parent say to each other. Any change here needs a new
// ipc::kVersion.
//
// With kListFlag, the process sends one Listing and ends. With kServeFlag it has kLanes
// connections, each with a thread and a queue of its own. On each, a Request gets any number of
// OnTrial and StillWorking, then one of the other replies.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/device/gpu.h"
#include "src/planner/rejection.h"
#include "src/protocol/messages.h"
#include "src/sdk/slice.h"

namespace ebbwork::gpu {

inline constexpr std::string_view kListFlag = "--list";
// Followed by the device's place, its identity, and the state directory.
inline constexpr std::string_view kServeFlag = "--serve";

inline constexpr int kLanes = 3;
// The number of lanes in use until the best number has been measured.
inline constexpr std::uint32_t kFirstLanes = 2;
// The key of the plan whose winner is that best number.
inline constexpr const char* kLanesProblem = "queues";

struct Listing {
  std::vector<device::Gpu> devices;
  std::vector<std::string> errors;  // why any devices are missing

  static auto fields(auto& self) { return std::tie(self.devices, self.errors); }
};

struct RunSlice {
  std::string app;
  std::uint64_t job = 0;
  sdk::Slice slice;
  SharedFile data = {};
  std::vector<std::string> input_names = {};
  std::vector<SharedFile> inputs = {};

  static auto fields(auto& self) {
    return std::tie(self.app, self.job, self.slice, self.data, self.input_names, self.inputs);
  }
};

// The plans go to the state directory's wisdom.
struct Tune {
  std::string app;                    // empty for the problems of arrays, which belong to no app
  std::optional<std::string> input;   // its path, or nothing for typical ones
  std::vector<std::string> families;  // empty for all
  planner::Effort effort = planner::Effort::kMeasure;
  bool again = false;

  static auto fields(auto& self) {
    return std::tie(self.app, self.input, self.families, self.effort, self.again);
  }
};

using Request = std::variant<RunSlice, Tune>;

using planner::OnTrial;

struct SliceDone {
  Bytes output;
  protocol::GpuUse use;
  double cpu_s = 0;         // of the whole process, since the last of these on any lane
  std::uint32_t lanes = 0;  // the number of lanes to keep busy
  double fill = 1;          // the share of the device that the slice kept busy, from 0 to 1

  static auto fields(auto& self) {
    return std::tie(self.output, self.use, self.cpu_s, self.lanes, self.fill);
  }
};

// While a device works, its process sleeps as if it had hung. So it sends this about once a second,
// for as long as launches keep ending.
struct StillWorking {};

struct Tuned {};

// Why the GPU has not done a request that another device could.
struct ErrorReply {
  enum class Cause : std::uint8_t {
    kDevice,          // the process is of no further use
    kVariant,         // likewise, but a variant has been rejected, and a new process can go on
    kUnsupportedJob,  // the device cannot run this job, and the process goes on with the others
  };

  std::string reason;
  Cause cause = Cause::kDevice;

  static auto fields(auto& self) { return std::tie(self.reason, self.cause); }
};

// A Failure is the task's own, such as a bad input. The process goes on after it.
using Reply = std::variant<OnTrial, SliceDone, Tuned, ErrorReply, Failure, StillWorking>;

}  // namespace ebbwork::gpu
