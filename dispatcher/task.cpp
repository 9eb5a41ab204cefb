#include "dispatcher/task.h"

#include <algorithm>
#include <utility>

#include "src/platform/crash_attribution.h"

namespace ebbwork::dispatcher {

Task::Task(TaskId id, TaskSpec spec, Event crash_event)
    : id_(id),
      app_(spec.app),
      crash_event_(std::move(crash_event)),
      spec_(std::move(spec)),
      random_(std::random_device()()) {}

bool Task::has_work(std::size_t most_ahead, DeviceId device, Scope scope, Instant time) const {
  if (!slicer_) return scope == Scope::kAll && !ended_ && spec_;
  return (scope == Scope::kAll && writer_ && slicer_->can_commit()) ||
         slicer_->has_fresh_steps(most_ahead) || slicer_->can_overtake(device, time);
}

WorkItem Task::take_work_item(Seconds slice_time, DeviceId device, Scope scope, Instant time) {
  const CrashAttribution attribution(crash_event_);
  if (std::optional<TaskSpec> spec = std::exchange(spec_, std::nullopt))
    return {id_, OpenJob{std::move(*spec), nullptr}, crash_event_};
  if (scope == Scope::kAll && writer_ && slicer()->can_commit()) {
    return {id_, CommitSlices{std::move(writer_), slicer()->take_commits()}, crash_event_};
  }
  const Slicer::Ticket ticket = slicer()->cut(device, slice_time, time);
  return {id_, RunSlice{app_, job_, {ticket.first, ticket.end, hints_}, ticket}, crash_event_};
}

WorkItem Task::take_spot_check() {
  return {id_,
          SpotCheck{app_, job_,
                    std::uniform_int_distribution<sdk::Step>(0, job_->steps() - 1)(random_)},
          crash_event_};
}

void Task::absorb(WorkItem item, Instant time) try {
  const CrashAttribution attribution(crash_event_);
  progress_.cpu_s += (item.cpu_time + item.others_cpu_time).count();
  if (ended_) return;
  if (item.failure) {
    end_with(*item.failure);
  } else if (auto* run = std::get_if<RunSlice>(&item.work)) {
    absorb_slice(std::move(*run), item, time);
  } else if (auto* commit = std::get_if<CommitSlices>(&item.work)) {
    slicer()->note_committed(commit->writer->next_step());
    absorb_writer(std::move(commit->writer));
  } else if (auto* open = std::get_if<OpenJob>(&item.work)) {
    job_ = open->writer->job();
    slicer_.emplace(job_, open->writer->next_step());
    footprint_ = with_waiting_outputs(job_->footprint(), job_->steps());
    progress_.job_bytes = footprint_->job_bytes;
    progress_.worker_bytes = footprint_->worker_bytes;
    absorb_writer(std::move(open->writer));
  }
} catch (const std::exception& error) {
  end_with(Failure::from(error));
}

void Task::absorb_slice(RunSlice run, const WorkItem& item, Instant time) {
  if (item.postponed || item.gpu_error) {
    slicer()->give_back(run.ticket);
    return;
  }
  const DeviceId device = run.ticket.device;
  const Seconds took = device == kCpu ? item.cpu_time : Seconds(item.gpu_use.busy_s);
  slicer()->deliver({run.ticket, std::move(run.output)}, took, time, run.fill);
  if (device == kCpu) {
    ++progress_.cpu_slices;
    return;
  }
  auto use = std::ranges::find(progress_.gpus, device, &protocol::GpuUse::number);
  if (use == progress_.gpus.end()) use = progress_.gpus.insert(use, {device});
  use->add(item.gpu_use);
}

void Task::absorb_writer(std::unique_ptr<JobWriter> writer) {
  writer_ = std::move(writer);
  for (std::string& text : writer_->take_notices()) {
    messages_.emplace_back(protocol::Notice{std::move(text)});
  }
  if (writer_->finished()) {
    progress_.fraction = 1;
    static const std::string kCpuName = device::Cpu::this_machine().describe();
    end_with(protocol::Done{kCpuName, writer_->findings()});
    return;
  }
  progress_.fraction = writer_->fraction_done();
  hints_ = writer_->hints();
  slicer()->set_ready_steps(writer_->ready_steps());
  answer_checkpoint_request();
}

void Task::request_checkpoint() {
  const CrashAttribution attribution(crash_event_);
  checkpoint_requested_ = true;
  answer_checkpoint_request();
}

void Task::answer_checkpoint_request() {
  if (!checkpoint_requested_ || ended_ || (job_ && !writer_)) return;
  checkpoint_requested_ = false;
  try {
    messages_.emplace_back(progress_);
    messages_.emplace_back(protocol::Checkpoint{writer_ ? writer_->checkpoint() : Bytes()});
  } catch (const std::exception& error) {
    end_with(Failure::from(error));
  }
}

void Task::end_with(protocol::Message message) {
  ended_ = true;
  writer_.reset();
  slicer_.reset();
  messages_.emplace_back(progress_);
  messages_.push_back(std::move(message));
}

}  // namespace ebbwork::dispatcher
