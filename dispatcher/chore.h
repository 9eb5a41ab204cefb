// The pieces of work that the serving thread hands to workers. A chore owns all that it touches,
// and goes to the worker and back as a whole, so the two threads share no lock.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "src/base/clock.h"
#include "dispatcher/allotment.h"
#include "dispatcher/blame.h"
#include "dispatcher/ledger.h"
#include "dispatcher/planning/tutor.h"
#include "dispatcher/slicer.h"
#include "src/gpu/process.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {

struct OpenJob {
  Order order;
  std::unique_ptr<Ledger> ledger;  // the outcome
};

struct RunSlice {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Slice slice;
  Slicer::Ticket ticket = {};
  Bytes output = {};  // the outcome
};

// Of the chore's GPU.
struct SpotCheck {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Step step = 0;
  std::optional<std::string> complaint = std::nullopt;  // the outcome
};

struct CommitSlices {
  std::unique_ptr<Ledger> ledger;
  std::vector<Slicer::Finished> slices;
  std::optional<DeviceId> refuted = std::nullopt;  // the outcome: whose slice they stopped at
};

struct Chore {
  TaskId task = 0;
  std::variant<OpenJob, RunSlice, SpotCheck, CommitSlices> work;
  CrashNote crash_note = nullptr;
  std::shared_ptr<gpu::Process> gpu = nullptr;  // of the feeder that has it

  // The outcome.
  Seconds cpu_time{};
  Seconds others_cpu_time{};  // of the planner's processes and the GPU's, besides
  protocol::GpuUse gpu_use = {};
  std::optional<protocol::Failed> failure = std::nullopt;
  std::optional<gpu::Trouble> gpu_trouble = std::nullopt;  // which is no fault of the task's
  bool postponed = false;                                  // it has yet to be done
};

// One worker's means of doing chores: a runner for each app that it has met.
class Workbench {
public:
  explicit Workbench(std::shared_ptr<Planning> planning) : tutor_(std::move(planning)) {}
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;

  // Whatever goes wrong ends up in chore.failure.
  void perform(Chore& chore);

  void set_task_stopped(bool stopped) { tutor_.set_task_stopped(stopped); }

  // All that the calling thread has taken from the pool: itself, through trials or on a GPU.
  [[nodiscard]] Seconds time_used() const {
    return thread_cpu_time() + tutor_.time_lent() + gpu_time_;
  }

private:
  void perform(Chore& chore, OpenJob& work);
  void perform(Chore& chore, RunSlice& work);
  void perform(Chore& chore, SpotCheck& work);
  void perform(Chore& chore, CommitSlices& work);
  sdk::SliceRunner& runner_for(const sdk::App& app);

  Tutor tutor_;
  Seconds gpu_time_{};
  std::map<const sdk::App*, std::unique_ptr<sdk::SliceRunner>> runners_;
};

}  // namespace ebbwork::dispatcher
