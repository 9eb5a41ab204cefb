#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "dispatcher/work_item.h"

namespace ebbwork::dispatcher {

// How many slices may run ahead of the commits. That is enough for the other workers to go on
// during a slow slice or commit. A GPU needs more, because its slices also wait for their spot
// check.
inline std::size_t most_ahead_for(std::size_t workers, std::size_t feeders = 0) {
  return (feeders > 0 ? 128 : 8) * (workers + feeders);
}

// Turns one job into work items, and their outcomes into messages for its stub. It does no work of
// the job's itself and never waits.
class Task {
public:
  enum class Scope : std::uint8_t { kAll, kSlices };

  Task(TaskId id, TaskSpec spec, Event crash_event = {});

  // `most_ahead` bounds how far slices may run ahead of the commits.
  [[nodiscard]] bool has_work(std::size_t most_ahead, DeviceId device = kCpu,
                              Scope scope = Scope::kAll, Instant time = now()) const;
  WorkItem take_work_item(Seconds slice_time, DeviceId device = kCpu, Scope scope = Scope::kAll,
                          Instant time = now());
  void absorb(WorkItem item, Instant time = now());

  // Null until the job is open, and once the task has ended.
  [[nodiscard]] Slicer* slicer() { return slicer_ ? &*slicer_ : nullptr; }
  // Call it only while the task has a slicer.
  WorkItem take_spot_check();

  // The answer comes at once, or when the commit under way has ended.
  void request_checkpoint();

  // Nothing until the job is open.
  [[nodiscard]] std::optional<sdk::Footprint> footprint() const { return footprint_; }

  void fail(const Error& error) { end_with(Failure::from(error)); }

  // Done or Failure is the last message.
  std::vector<protocol::Message> take_messages() { return std::exchange(messages_, {}); }
  [[nodiscard]] bool ended() const { return ended_; }

  [[nodiscard]] const protocol::Progress& progress() const { return progress_; }

private:
  void absorb_slice(RunSlice run, const WorkItem& item, Instant time);
  void absorb_writer(std::unique_ptr<JobWriter> writer);
  void answer_checkpoint_request();
  void end_with(protocol::Message message);

  TaskId id_;
  const sdk::App* app_;
  Event crash_event_;
  std::optional<TaskSpec> spec_;       // until a worker opens it
  std::unique_ptr<JobWriter> writer_;  // null while a worker has it
  std::shared_ptr<const sdk::Job> job_;
  std::optional<sdk::Footprint> footprint_;
  std::optional<Slicer> slicer_;
  Bytes hints_;
  std::minstd_rand random_;

  protocol::Progress progress_;
  bool checkpoint_requested_ = false;
  bool ended_ = false;
  std::vector<protocol::Message> messages_;
};

using Tasks = std::map<TaskId, std::shared_ptr<Task>>;

}  // namespace ebbwork::dispatcher
