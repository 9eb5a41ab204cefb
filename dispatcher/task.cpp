#include "dispatcher/task.h"

#include <algorithm>
#include <utility>

namespace ebbwork::dispatcher {

Task::Task(TaskId id, Order order, CrashNote crash_note)
    : id_(id),
      app_(order.app),
      crash_note_(std::move(crash_note)),
      order_(std::move(order)),
      random_(std::random_device()()) {}

bool Task::has_work(std::size_t most_ahead, DeviceId device, Scope scope) const {
  if (!slicer_) return scope == Scope::kAll && !ended_ && order_;
  return (scope == Scope::kAll && ledger_ && slicer_->can_commit()) ||
         slicer_->has_fresh_steps(most_ahead) || slicer_->can_overtake(device, now());
}

Chore Task::take_chore(Seconds slice_time, DeviceId device, Scope scope) {
  const Blame blame(crash_note_);
  if (order_) {
    Chore chore{id_, OpenJob{std::move(*order_), nullptr}, crash_note_};
    order_.reset();
    return chore;
  }
  if (scope == Scope::kAll && ledger_ && slicer()->can_commit()) {
    return {id_, CommitSlices{std::move(ledger_), slicer()->take_commits()}, crash_note_};
  }
  const Slicer::Ticket ticket = slicer()->cut(device, slice_time, now());
  return {id_, RunSlice{app_, job_, {ticket.first, ticket.end, hints_}, ticket}, crash_note_};
}

Chore Task::take_spot_check() {
  return {id_,
          SpotCheck{app_, job_,
                    std::uniform_int_distribution<sdk::Step>(0, job_->steps() - 1)(random_)},
          crash_note_};
}

void Task::absorb(Chore chore) try {
  const Blame blame(crash_note_);
  progress_.cpu_s += (chore.cpu_time + chore.others_cpu_time).count();
  if (ended_) return;
  if (chore.failure) {
    end_with(*chore.failure);
  } else if (auto* run = std::get_if<RunSlice>(&chore.work)) {
    absorb_slice(std::move(*run), chore);
  } else if (auto* commit = std::get_if<CommitSlices>(&chore.work)) {
    slicer()->note_committed(commit->ledger->next_step());
    absorb_ledger(std::move(commit->ledger));
  } else if (auto* open = std::get_if<OpenJob>(&chore.work)) {
    job_ = open->ledger->job();
    slicer_.emplace(job_, open->ledger->next_step());
    footprint_ = with_waiting_outputs(job_->footprint(), job_->steps());
    progress_.job_bytes = footprint_->job_bytes;
    progress_.worker_bytes = footprint_->worker_bytes;
    absorb_ledger(std::move(open->ledger));
  }
} catch (const std::exception& error) {
  end_with(protocol::Failed::from(error));
}

void Task::absorb_slice(RunSlice run, const Chore& chore) {
  if (chore.postponed || chore.gpu_trouble) {
    slicer()->give_back(run.ticket);
    return;
  }
  const DeviceId device = run.ticket.device;
  const Seconds took = device == kCpu ? chore.cpu_time : Seconds(chore.gpu_use.busy_s);
  slicer()->deliver({run.ticket, std::move(run.output)}, took, now());
  if (device == kCpu) {
    ++progress_.cpu_slices;
    return;
  }
  auto use = std::ranges::find(progress_.gpus, device, &protocol::GpuUse::number);
  if (use == progress_.gpus.end()) use = progress_.gpus.insert(use, {device});
  use->add(chore.gpu_use);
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
  progress_.fraction = ledger_->fraction_done();
  hints_ = ledger_->hints();
  slicer()->set_ready_steps(ledger_->ready_steps());
  answer_checkpoint_request();
}

void Task::request_checkpoint() {
  const Blame blame(crash_note_);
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
  slicer_.reset();
  messages_.emplace_back(progress_);
  messages_.push_back(std::move(message));
}

std::vector<protocol::Message> Task::take_messages() {
  return std::exchange(messages_, {});
}

}  // namespace ebbwork::dispatcher
