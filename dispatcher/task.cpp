#include "ebbwork/dispatcher/task.h"

#include <algorithm>
#include <utility>

namespace ebbwork::dispatcher {

Task::Task(TaskId id, Order order) : id_(id), app_(order.app), order_(std::move(order)) {}

bool Task::has_work(std::size_t workers) const {
  if (ended_) return false;
  if (order_ || can_commit() || !postponed_.empty()) return true;
  // Enough for the other workers to go on through a slow slice or commit.
  const std::size_t most_ahead = 8 * workers;
  return job_ && next_step_ < job_->steps() && chores_out_ + waiting_.size() < most_ahead;
}

bool Task::can_commit() const {
  return ledger_ && waiting_.contains(ledger_->next_step());
}

Chore Task::take_chore(Seconds slice_time) {
  ++chores_out_;
  if (order_) {
    Chore chore{id_, OpenJob{std::move(*order_), nullptr}};
    order_.reset();
    return chore;
  }
  if (can_commit()) {
    CommitSlices commit{std::move(ledger_), {}};
    for (sdk::Step step = commit.ledger->next_step(); auto node = waiting_.extract(step);) {
      step = node.mapped().slice.end;
      commit.slices.push_back(std::move(node.mapped()));
    }
    return {id_, std::move(commit)};
  }
  if (!postponed_.empty()) return {id_, std::move(postponed_.extract(postponed_.begin()).mapped())};
  const sdk::Slice slice{next_step_, end_of_next_slice(slice_time), hints_};
  next_step_ = slice.end;
  return {id_, RunSlice{app_, job_, slice, {}}};
}

sdk::Step Task::end_of_next_slice(Seconds slice_time) const {
  // Slices start at one step, and grow no faster than the evidence for the pace does.
  const double budget = recent_cost_ * slice_time / std::max(recent_time_, slice_time / 4);
  sdk::Step fits = next_step_ + 1;
  for (sdk::Step too_long = job_->steps() + 1; too_long - fits > 1;) {
    const sdk::Step middle = fits + (too_long - fits) / 2;
    (cost_between(next_step_, middle) <= budget ? fits : too_long) = middle;
  }
  return fits;
}

double Task::cost_between(sdk::Step first, sdk::Step end) const {
  return job_->cost_before(end) - job_->cost_before(first);
}

void Task::absorb(Chore chore) {
  --chores_out_;
  progress_.cpu_s += (chore.cpu_time + chore.trial_time).count();
  if (ended_) return;
  if (chore.failure) {
    end_with(*chore.failure);
  } else if (chore.postponed) {
    const RunSlice& slice = std::get<RunSlice>(chore.work);
    postponed_.emplace(slice.slice.first, slice);
  } else if (auto* run = std::get_if<RunSlice>(&chore.work)) {
    absorb_slice(std::move(*run), chore.cpu_time);
  } else if (auto* commit = std::get_if<CommitSlices>(&chore.work)) {
    absorb_ledger(std::move(commit->ledger));
  } else {
    std::unique_ptr<Ledger>& ledger = std::get<OpenJob>(chore.work).ledger;
    job_ = ledger->job();
    next_step_ = ledger->next_step();
    absorb_ledger(std::move(ledger));
  }
}

void Task::absorb_slice(RunSlice run, Seconds cpu_time) {
  constexpr double kMemory = 0.8;
  recent_cost_ = kMemory * recent_cost_ + cost_between(run.slice.first, run.slice.end);
  recent_time_ = kMemory * recent_time_ + cpu_time;
  const sdk::Step first = run.slice.first;
  waiting_.emplace(first, std::move(run));
}

void Task::absorb_ledger(std::unique_ptr<Ledger> ledger) {
  ledger_ = std::move(ledger);
  for (std::string& text : ledger_->take_notices()) {
    messages_.emplace_back(protocol::Notice{std::move(text)});
  }
  if (ledger_->finished()) {
    progress_.fraction = 1;
    end_with(protocol::Done{});
    return;
  }
  progress_.fraction = cost_between(0, ledger_->next_step()) / cost_between(0, job_->steps());
  try {
    hints_ = ledger_->hints();
  } catch (const std::exception& error) {
    end_with(protocol::Failed::from(error));
  }
  answer_checkpoint_request();
}

std::optional<sdk::Footprint> Task::footprint() const {
  return job_ ? std::optional(job_->footprint()) : std::nullopt;
}

void Task::request_checkpoint() {
  checkpoint_requested_ = true;
  answer_checkpoint_request();
}

void Task::answer_checkpoint_request() {
  if (!checkpoint_requested_ || ended_ || (job_ && !ledger_)) return;
  checkpoint_requested_ = false;
  try {
    messages_.emplace_back(progress_);
    messages_.emplace_back(protocol::Checkpoint{ledger_ ? ledger_->checkpoint() : Bytes()});
  } catch (const std::exception& error) {
    end_with(protocol::Failed::from(error));
  }
}

void Task::end_with(protocol::Message message) {
  ended_ = true;
  ledger_.reset();
  waiting_.clear();
  postponed_.clear();
  messages_.emplace_back(progress_);
  messages_.push_back(std::move(message));
}

std::vector<protocol::Message> Task::take_messages() {
  return std::exchange(messages_, {});
}

}  // namespace ebbwork::dispatcher
