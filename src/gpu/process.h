// A GPU's process, as its parent sees it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "src/gpu/messages.h"
#include "src/platform/files.h"
#include "src/platform/process.h"
#include "src/protocol/connection.h"
#include "src/sdk/job.h"

namespace ebbwork::gpu {

// Never fails: whatever goes wrong is among the troubles.
Listing list_devices(const fs::path& program);

class ProcessFailed : public Error {
public:
  explicit ProcessFailed(const ErrorReply& error_reply)
      : Error(error_reply.reason), cause(error_reply.cause) {}

  ErrorReply::Cause cause;
};

// It dies with the thread that made it. Any thread may use it.
class Process {
public:
  using TrialSink = std::function<void(const OnTrial&)>;

  // Does not wait for the device. Throws Error if the program cannot start.
  Process(const fs::path& program, const device::Gpu& device, const fs::path& state_dir);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return child_->pid(); }
  [[nodiscard]] std::uint32_t lanes() const { return lanes_; }

  // These wait for a free lane and for the answer. They throw InputError or TransientError if the
  // input is bad or cannot be read, and otherwise ProcessFailed. After a failure of the device or
  // of a variant, all calls fail alike.
  SliceDone run(RunSlice request, const sdk::Job& job);
  Tuned tune(const Tune& request, const TrialSink& on_trial);

  // Never waits.
  void kill() const { child_->send_signal(SIGKILL); }

private:
  Reply ask(const Request& request, std::span<const int> files, const TrialSink& on_trial);
  protocol::Connection take_lane();
  Reply await_reply(protocol::Connection& lane, const OnTrial& on_trial);
  [[nodiscard]] ErrorReply blame(const OnTrial& on_trial, const std::string& reason) const;

  std::string identity_;
  fs::path state_dir_;
  std::unique_ptr<Child> child_;
  std::atomic<std::uint32_t> lanes_ = kFirstLanes;
  std::atomic<std::uint64_t> trials_ = 0;  // while one lane plans, the others wait

  std::mutex mutex_;
  std::condition_variable lane_freed_;
  std::vector<protocol::Connection>
      free_lanes_;  // the last is taken first, so spare ones stay cold
  std::optional<ErrorReply> error_reply_;
};

}  // namespace ebbwork::gpu
