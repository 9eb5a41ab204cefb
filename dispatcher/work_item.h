// The pieces of work that the event loop hands to workers. A work item owns all that it touches,
// and goes to the worker and back as a whole, so the two threads share no lock.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "dispatcher/executor.h"
#include "dispatcher/job_writer.h"
#include "dispatcher/slicer.h"
#include "src/platform/event.h"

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
  // The rest is the outcome.
  Bytes output = {};
  double fill = 1;  // see gpu::SliceDone
};

// Compares a GPU's output with the CPU's, on or around one step.
struct SpotCheck {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Step step = 0;
  std::optional<std::string> complaint = std::nullopt;  // the outcome
};

struct CommitSlices {
  std::unique_ptr<JobWriter> writer;
  std::vector<Slicer::Finished> slices;
  std::optional<DeviceId> refuted = std::nullopt;  // the outcome: the GPU whose slice proved false
};

struct WorkItem {
  TaskId task = 0;
  std::variant<OpenJob, RunSlice, SpotCheck, CommitSlices> work;
  Event crash_event = {};
  DeviceId device = kCpu;                        // the device whose worker has it
  std::shared_ptr<Executor> executor = nullptr;  // null for the worker's own CpuExecutor

  // The rest is the outcome.
  Seconds cpu_time{};
  Seconds others_cpu_time{};  // that of tuning processes and of the GPU's process
  protocol::GpuUse gpu_use = {};
  std::optional<Failure> failure = std::nullopt;
  std::optional<gpu::ErrorReply> gpu_error = std::nullopt;  // which is no fault of the task's
  bool postponed = false;                                   // it has yet to be done
};

// What one worker needs to do work items.
class WorkerContext {
public:
  explicit WorkerContext(std::shared_ptr<Planning> planning) : cpu_(std::move(planning)) {}

  // It never throws: whatever goes wrong becomes the item's outcome.
  void perform(WorkItem& item);

  void set_task_stopped(bool stopped) { cpu_.tuner().set_task_stopped(stopped); }

  // All the time that the calling thread has taken from the pool: its own, that of its trials, and
  // that on a GPU.
  Seconds time_used() { return thread_cpu_time() + cpu_.tuner().time_lent() + gpu_time_; }

private:
  void commit(CommitSlices& work);

  CpuExecutor cpu_;
  Seconds gpu_time_{};
};

}  // namespace ebbwork::dispatcher
