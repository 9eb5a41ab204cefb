// The pieces of work that the serving thread hands to workers. A chore owns all that it touches,
// and goes to the worker and back as a whole, so the two threads share no lock.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "ebbwork/base/clock.h"
#include "ebbwork/dispatcher/allotment.h"
#include "ebbwork/dispatcher/ledger.h"
#include "ebbwork/dispatcher/planning/tutor.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::dispatcher {

struct OpenJob {
  Order order;
  std::unique_ptr<Ledger> ledger;  // the outcome
};

struct RunSlice {
  const sdk::App* app = nullptr;
  std::shared_ptr<const sdk::Job> job;
  sdk::Slice slice;
  Bytes output;  // the outcome
};

struct CommitSlices {
  std::unique_ptr<Ledger> ledger;
  std::vector<RunSlice> slices;
};

struct Chore {
  TaskId task = 0;
  std::variant<OpenJob, RunSlice, CommitSlices> work;

  // The outcome.
  Seconds cpu_time{};
  Seconds trial_time{};  // of the planner's processes, besides
  std::optional<protocol::Failed> failure = std::nullopt;
  bool postponed = false;  // a slice that has yet to run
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

  // All that the calling thread has taken from the pool, itself or through trials.
  [[nodiscard]] Seconds time_used() const { return thread_cpu_time() + tutor_.time_lent(); }

private:
  void run_slice(TaskId task, RunSlice& work);

  Tutor tutor_;
  std::map<const sdk::App*, std::unique_ptr<sdk::SliceRunner>> runners_;
};

}  // namespace ebbwork::dispatcher
