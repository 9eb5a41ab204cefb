#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "dispatcher/allocation.h"
#include "dispatcher/pace.h"
#include "src/base/lookup.h"

namespace ebbwork::dispatcher {

// Keeps track of a job's steps from the next commit on. It cuts them into slices that suit each
// device, and puts the outputs back in order. It is told the time, and has no thread.
//
// A GPU's output is held back as unverified until that GPU passes a later spot check. If a slice
// holds up the commits for long, another device may overtake it: its steps are cut again, and the
// first device's output is dropped.
class Slicer {
public:
  struct Ticket {
    sdk::Step first = 0;
    sdk::Step end = 0;
    DeviceId device = kCpu;
    std::uint64_t serial = 0;
  };

  struct Finished {
    Ticket ticket;
    Bytes output;
  };

  Slicer(std::shared_ptr<const sdk::Job> job, sdk::Step next_step);

  // No slice is cut from that step on. See Job::ready_steps().
  void set_ready_steps(sdk::Step end) { ready_steps_ = end; }

  // No more than `most_ahead` slices are cut beyond the commits, or fewer if they are large.
  [[nodiscard]] bool has_fresh_steps(std::size_t most_ahead) const;
  [[nodiscard]] bool can_overtake(DeviceId device, Instant time) const;

  // Call it only if has_fresh_steps() or can_overtake() is true.
  Ticket cut(DeviceId device, Seconds slice_time, Instant time);

  // `took` is the time that the device spent on the slice, and `fill` the share of it that was
  // busy.
  void deliver(Finished finished, Seconds took, Instant time, double fill = 1);
  void give_back(const Ticket& ticket);

  [[nodiscard]] bool has_unverified(DeviceId device) const {
    return lookup(unverified_, device).value_or(0) > 0;
  }
  // Records that the GPU's process has passed a spot check on this job, which shows that its copy
  // of the job's data is intact.
  void note_pass(DeviceId device) { passed_.insert(device); }
  [[nodiscard]] bool has_passed_on(DeviceId device) const { return passed_.contains(device); }
  // Verifies the outputs that the GPU had delivered by the time `checked`. It does nothing until
  // the GPU has passed a check on this job.
  void mark_verified(DeviceId device, Instant checked);

  // The GPU's process has ended, so its slices that are running or unverified will be run again.
  void drop_unverified(DeviceId device) { reopen_up_to(State::kUnverified, device); }
  // The GPU has given a wrong answer, so its verified slices will be run again too, unless they are
  // committed.
  void drop_all(DeviceId device) { reopen_up_to(State::kVerified, device); }

  [[nodiscard]] bool can_commit() const;
  std::vector<Finished> take_commits();
  // Records how far the commits got. Any steps that take_commits() gave beyond that will be run
  // again.
  void note_committed(sdk::Step next_step);

  // See TaskResources::speeds.
  [[nodiscard]] std::map<DeviceId, double> speeds(Instant time) const;

private:
  enum class State : std::uint8_t { kRunning, kUnverified, kVerified };

  struct Entry {
    Finished slice;
    State state = State::kRunning;
    Instant since;
    bool overtaking = false;  // it replaces an overtaken slice, and cannot be overtaken itself
  };
  using Entries = std::map<sdk::Step, Entry>;

  struct DevicePace {
    RecentWork recent;  // decides the size of slices
    RecentWork lasting;
    Instant last_slice;
  };

  [[nodiscard]] double cost_between(sdk::Step first, sdk::Step end) const;
  [[nodiscard]] Entries::iterator find(const Ticket& ticket);
  Entries::iterator reopen(Entries::iterator entry);
  void reopen_up_to(State most_trusted, DeviceId device);

  std::shared_ptr<const sdk::Job> job_;
  std::uint64_t step_bytes_;
  sdk::Step next_commit_;
  sdk::Step ready_steps_;
  Entries slices_;                         // by first step
  std::map<sdk::Step, sdk::Step> undone_;  // the ranges still to be cut: first step to end
  std::map<DeviceId, std::size_t> unverified_;
  std::set<DeviceId> passed_;
  std::map<DeviceId, DevicePace> paces_;
  std::uint64_t serial_ = 0;
};

// Adds the memory that a slicer holds for a job with large outputs.
sdk::Footprint with_waiting_outputs(sdk::Footprint footprint, sdk::Step steps);

}  // namespace ebbwork::dispatcher
