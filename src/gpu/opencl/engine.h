#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "src/gpu/messages.h"
#include "src/sdk/opencl.h"

namespace ebbwork::gpu {

// A failure that concerns one job alone, with the reply that reports it.
class JobError : public Error {
public:
  explicit JobError(Reply reply)
      : Error("a job has failed"), reply_(std::make_shared<Reply>(std::move(reply))) {}

  [[nodiscard]] const Reply& reply() const { return *reply_; }

private:
  std::shared_ptr<const Reply> reply_;
};

// One device's work, for the threads of all lanes. Slices share the device; planning has it alone.
class Engine {
public:
  using TrialListener = std::function<void(const OnTrial&)>;

  // One thread's own. It takes nothing from the device before its first slice.
  struct Lane {
    std::unique_ptr<opencl::Queue> queue;
    std::map<const sdk::OpenclApp*, std::unique_ptr<sdk::OpenclRunner>> runners;
  };

  Engine(sdk::OpenclApps apps, const opencl::Device& device, fs::path state_dir);

  // After either has thrown anything but a JobError, the engine is of no further use.
  SliceDone run(const RunSlice& request, std::vector<Fd> files, Lane& lane,
                const TrialListener& listener);
  Tuned tune(const Tune& request, const TrialListener& listener);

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
  std::shared_ptr<Job> job_for(const RunSlice& request, std::vector<Fd> files);
  Seconds plan_job(Job& job, const TrialListener& listener);
  SliceDone run_planned(Lane& lane, Job& job, const sdk::Slice& slice);
  Bytes run_on(Lane& lane, Job& job, const sdk::Slice& slice);

  // Returns how long `work` had the device, unless that was no longer `needed` by its turn.
  Seconds alone(const std::function<bool()>& needed, const std::function<void()>& work);
  void plan(const std::vector<opencl::TuningProblem>& tuning_problems, planner::Effort effort,
            bool again, const TrialListener& listener);
  void plan_lanes(Job& job, const sdk::Slice& slice);
  void learn(const planner::Wisdom& news);

  sdk::OpenclApps apps_;
  fs::path state_dir_;
  opencl::Context context_;

  std::mutex turnstile_;  // keeps a stream of slices from shutting planning out
  std::shared_mutex device_;
  opencl::Planner planner_{context_};
  planner::Wisdom wisdom_;
  std::exception_ptr failure_;            // of planning
  std::atomic<std::uint32_t> lanes_ = 0;  // 0 until there is a plan for that

  std::mutex books_;
  std::map<std::uint64_t, std::shared_ptr<Job>> jobs_;
  Instant last_end_;  // of any slice
  Seconds cpu_time_{};
};

}  // namespace ebbwork::gpu
