// The pieces of work that the serving thread hands to workers. A work item owns all that it
// touches, and goes to the worker and back as a whole, so the two threads share no lock.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "dispatcher/allocation.h"
#include "dispatcher/job_writer.h"
#include "dispatcher/planning/online_tuner.h"
#include "dispatcher/slicer.h"
#include "src/gpu/process.h"
#include "src/platform/clock.h"
#include "src/platform/crash_attribution.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {

struct OpenJob {
  TaskSpec spec;
  std::unique_ptr<JobWriter> writer;  // the outcome
};

struct RunSlice {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Slice slice;
  Slicer::Ticket ticket = {};
  Bytes output = {};  // the outcome
};

// Of the work item's GPU.
struct SpotCheck {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Step step = 0;
  std::optional<std::string> complaint = std::nullopt;  // the outcome
};

struct CommitSlices {
  std::unique_ptr<JobWriter> writer;
  std::vector<Slicer::Finished> slices;
  std::optional<DeviceId> refuted = std::nullopt;  // the outcome: whose slice they stopped at
};

struct WorkItem {
  TaskId task = 0;
  std::variant<OpenJob, RunSlice, SpotCheck, CommitSlices> work;
  CrashNote crash_note = nullptr;
  std::shared_ptr<gpu::Process> gpu = nullptr;  // of the feeder that has it

  // The outcome.
  Seconds cpu_time{};
  Seconds others_cpu_time{};  // of the planner's processes and the GPU's, besides
  protocol::GpuUse gpu_use = {};
  std::optional<Failure> failure = std::nullopt;
  std::optional<gpu::ErrorReply> gpu_error_reply = std::nullopt;  // which is no fault of the task's
  bool postponed = false;                                         // it has yet to be done
};

// One worker's means of doing work items: a runner for each app that it has met.
class WorkerContext {
public:
  explicit WorkerContext(std::shared_ptr<Planning> planning) : tuner_(std::move(planning)) {}
  WorkerContext(const WorkerContext&) = delete;
  WorkerContext& operator=(const WorkerContext&) = delete;

  // Whatever goes wrong ends up in work item.failure.
  void perform(WorkItem& work_item);

  void set_task_stopped(bool stopped) { tuner_.set_task_stopped(stopped); }

  // All that the calling thread has taken from the pool: itself, through trials or on a GPU.
  [[nodiscard]] Seconds time_used() const {
    return thread_cpu_time() + tuner_.time_lent() + gpu_time_;
  }

private:
  void perform(WorkItem& work_item, OpenJob& work);
  void perform(WorkItem& work_item, RunSlice& work);
  void perform(WorkItem& work_item, SpotCheck& work);
  void perform(WorkItem& work_item, CommitSlices& work);
  sdk::SliceRunner& runner_for(const sdk::App& app);

  OnlineTuner tuner_;
  Seconds gpu_time_{};
  std::map<const sdk::App*, std::unique_ptr<sdk::SliceRunner>> runners_;
};

}  // namespace ebbwork::dispatcher
