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
  std::optional<protocol::Failed> failure = std::nullopt;
};

// One worker's means of doing chores: a runner for each app that it has met.
class Workbench {
public:
  explicit Workbench(planner::Planner planner) : planner_(std::move(planner)) {}
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;

  // Whatever goes wrong ends up in chore.failure.
  void perform(Chore& chore);

private:
  void run_slice(TaskId task, RunSlice& work);

  planner::Planner planner_;
  std::map<const sdk::App*, std::unique_ptr<sdk::SliceRunner>> runners_;
};

}  // namespace ebbwork::dispatcher
