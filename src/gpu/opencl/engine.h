#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "src/gpu/messages.h"
#include "src/gpu/opencl/server.h"
#include "src/planner/tuner.h"
#include "src/sdk/opencl.h"

namespace ebbwork::gpu {

// A failure that concerns one job alone. The device goes on with the others.
class JobError : public Error {
public:
  // This device cannot run the job, but another might.
  explicit JobError(const std::string& reason)
      : Error(reason), reply(ErrorReply{reason, ErrorReply::Cause::kUnsupportedJob}) {}
  // No device could run it, as when its input is bad.
  explicit JobError(const Failure& failure) : Error(failure.diagnostic.message()), reply(failure) {}

  Reply reply;
};

// Does one device's work, for the threads of all lanes. Slices share the device, and planning has
// it to itself. It knows no sockets.
class Engine {
public:
  // Each thread has one. It takes nothing from the device before its first slice.
  struct Lane {
    std::unique_ptr<opencl::Queue> queue;
    std::map<const sdk::OpenclApp*, std::unique_ptr<sdk::OpenclRunner>> runners;
  };

  Engine(sdk::OpenclApps apps, ListProblems list_others, const opencl::Device& device,
         const fs::path& state_dir)
      : apps_(std::move(apps)),
        list_others_(list_others),
        context_(device, state_dir),
        wisdom_(state_dir) {}

  // After either has thrown anything but a JobError, the engine is of no further use.
  SliceDone run(const RunSlice& request, Lane& lane, const planner::TrialListener& listener);
  void tune(const Tune& request, const planner::TrialListener& listener);

private:
  struct Job {
    std::uint64_t id = 0;
    const sdk::OpenclApp* app = nullptr;
    SharedMemory data;
    std::vector<sdk::Input> inputs;
    opencl::Mirror mirror;
    std::atomic<bool> planned = false;
    Instant last_used;
  };

  [[nodiscard]] const sdk::OpenclApp& app_named(const std::string& name) const;
  std::shared_ptr<Job> job_for(const RunSlice& request);
  SliceDone run_planned(Lane& lane, Job& job, const sdk::Slice& slice);
  Bytes run_on(Lane& lane, Job& job, const sdk::Slice& slice);

  // Waits until no slice is running, and then calls `work` unless `needed` has turned false
  // meanwhile. Returns how long the work took.
  Seconds run_exclusively(const std::function<void()>& work,
                          const std::function<bool()>& needed = {});
  void plan(const std::vector<opencl::TuningProblem>& problems,
            const planner::TrialListener& listener,
            planner::Effort effort = planner::Effort::kEstimate, bool again = false);
  void plan_lanes(Job& job, const sdk::Slice& slice);

  sdk::OpenclApps apps_;
  ListProblems list_others_;
  opencl::Context context_;

  std::mutex entry_mutex_;  // taken before device_, so that slices cannot starve planning
  std::shared_mutex device_;
  opencl::Planner planner_{context_};
  planner::WisdomCache wisdom_;
  std::exception_ptr failure_;            // of planning
  std::atomic<std::uint32_t> lanes_ = 0;  // 0 until there is a plan for that

  std::mutex mutex_;  // for the rest
  std::map<std::uint64_t, std::shared_ptr<Job>> jobs_;
  Instant last_end_;  // of any slice
  Seconds cpu_time_{};
};

}  // namespace ebbwork::gpu
