#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ebbwork/dispatcher/chore.h"

namespace ebbwork::dispatcher {

// Turns one job into chores, and their outcomes into messages for its stub. It does no work of the
// job's itself and never waits.
class Task {
public:
  Task(TaskId id, Order order);

  // `workers` bounds how far slices may run ahead of the commits.
  [[nodiscard]] bool has_work(std::size_t workers) const;
  Chore take_chore(Seconds slice_time);
  void absorb(Chore chore);

  // The answer comes at once, or when the commit under way has ended.
  void request_checkpoint();

  // Nothing until the job is open.
  [[nodiscard]] std::optional<sdk::Footprint> footprint() const;

  void fail(const Error& error) { end_with(protocol::Failed::from(error)); }

  // Done or Failed is the last message.
  std::vector<protocol::Message> take_messages();
  [[nodiscard]] bool ended() const { return ended_; }

  [[nodiscard]] const protocol::Progress& progress() const { return progress_; }

private:
  [[nodiscard]] bool can_commit() const;
  [[nodiscard]] sdk::Step end_of_next_slice(Seconds slice_time) const;
  [[nodiscard]] double cost_between(sdk::Step first, sdk::Step end) const;
  void absorb_slice(RunSlice run, Seconds cpu_time);
  void absorb_ledger(std::unique_ptr<Ledger> ledger);
  void answer_checkpoint_request();
  void end_with(protocol::Message message);

  TaskId id_;
  const sdk::App* app_;
  std::optional<Order> order_;      // until a worker opens it
  std::unique_ptr<Ledger> ledger_;  // null while a worker has it
  std::shared_ptr<const sdk::Job> job_;
  Bytes hints_;

  sdk::Step next_step_ = 0;                // the first that no slice has taken
  std::map<sdk::Step, RunSlice> waiting_;  // for their commit, by first step
  std::map<sdk::Step, RunSlice> postponed_;
  std::size_t chores_out_ = 0;

  // Recent slices, with the older ones counting less. They give the pace.
  double recent_cost_ = 0;
  Seconds recent_time_{};

  protocol::Progress progress_;
  bool checkpoint_requested_ = false;
  bool ended_ = false;
  std::vector<protocol::Message> messages_;
};

}  // namespace ebbwork::dispatcher
