// A GPU's process, as its parent sees it.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "src/gpu/messages.h"
#include "src/ipc/worker_process.h"
#include "src/planner/tuner.h"
#include "src/sdk/job.h"

namespace ebbwork::gpu {

// It never fails: whatever goes wrong is among the listing's errors.
Listing list_devices(const fs::path& program);

class ProcessFailed : public Error {
public:
  explicit ProcessFailed(const ErrorReply& error) : Error(error.reason), cause(error.cause) {}
  ErrorReply::Cause cause;
};

// The process ends with the thread that made this object. Any thread may use it.
class Process {
public:
  // It does not wait for the device. Throws Error if the program cannot start.
  Process(const fs::path& program, const device::Gpu& device, const fs::path& state_dir);

  [[nodiscard]] ProcessId pid() const { return process_.child().pid(); }
  [[nodiscard]] std::uint32_t lanes() const { return lanes_; }

  // These wait for a free lane and for the reply. They throw InputError or TransientError if the
  // input is bad or cannot be read, and otherwise ProcessFailed. After a failure of the device or
  // of a variant, all calls fail alike.
  SliceDone run(RunSlice request, const sdk::Job& job);
  void tune(const Tune& request, const planner::TrialListener& listener) { ask(request, listener); }

  // It never waits.
  void kill() const { process_.child().kill(); }

private:
  using Lane = ipc::WorkerChannel<Request, Reply>;

  Reply ask(const Request& request, const planner::TrialListener& listener);
  Reply await_reply(Lane& lane, const planner::TrialListener& listener);

  std::string identity_;
  fs::path state_dir_;
  ipc::WorkerProcess process_;
  std::atomic<std::uint32_t> lanes_ = kFirstLanes;

  std::mutex mutex_;
  std::condition_variable lane_freed_;
  std::vector<Lane> free_lanes_;  // the last is taken first, so spare ones are never set up
  std::optional<ErrorReply> failure_;
};

}  // namespace ebbwork::gpu
