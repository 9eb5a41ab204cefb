#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "dispatcher/allocation.h"
#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// The time that a slice should take. The promise is 50 ms, and estimates can be off by a factor of
// two.
inline constexpr Seconds kSliceTime{0.02};

// A GPU's slices are longer, because each costs the host a fixed time and their lengths are easier
// to predict.
inline constexpr Seconds kGpuSliceTime{0.04};

// A turn lets one worker run one task for about the time of a slice. Most work items take one turn.
struct Turn {
  TaskId task = 0;
  Seconds length = kSliceTime;
  std::optional<std::string> team =
      std::nullopt;  // the team that is charged; none if the task is stopped
};

// Decides which task runs on one device, and when. It has no threads or sockets, and is told the
// time.
//
// Tasks are grouped in teams: one for each throttled app, and one for all the other tasks. Within a
// team each task gets its share, and what one cannot use is lent to the rest. A team earns CPU time
// at the rate that it is allowed, and its next turn starts only when the one before has been paid
// for. So turns are evenly spaced, whichever workers take them, and a throttled load never comes in
// bursts.
class Scheduler {
public:
  // A GPU has `depth` turns under way at a time, unless it is throttled.
  explicit Scheduler(std::size_t depth = 1, Seconds slice_time = kSliceTime)
      : depth_(depth), slice_time_(slice_time) {}

  // Call this before the other functions whenever time has passed.
  void advance(Instant time);

  void update(const Shares& shares);

  [[nodiscard]] std::size_t workers() const { return workers_; }
  [[nodiscard]] Share share_of(TaskId task) const;

  // Chooses the task for a free worker. The worker stays with its `last` task, whose data is in its
  // cache, unless another task is well behind its share.
  std::optional<Turn> next_turn(TaskId last, const std::function<bool(TaskId)>& has_work);

  // Gives another turn to a worker that is part-way through a work item. If the task may not work
  // at all, the turn is charged to no team, so that the work item can finish. WorkerPool decides
  // how many such turns it gets.
  std::optional<Turn> further_turn(TaskId task);

  // Charges the turn to its team and its task. A task's credit is capped, so that time which it has
  // lent is not repaid in one long burst.
  void end_turn(const Turn& turn, Seconds cpu_time);

  // The time at which the next team that is resting may go on.
  [[nodiscard]] Instant next_wake() const;

private:
  struct Team {
    double threads = 0;
    double throttle = 1;
    Seconds slice_time{};
    std::size_t turns = 0;  // under way
    Seconds balance{};      // earned, less spent; turns under way count at their planned length

    [[nodiscard]] double rate() const { return threads * throttle; }
    // Shorter turns make a throttle smoother.
    [[nodiscard]] Seconds turn_length() const { return throttle < 1 ? slice_time / 2 : slice_time; }
    [[nodiscard]] bool rests() const;
    [[nodiscard]] bool ready(std::size_t depth) const;
    void limit_savings();
  };
  struct Member {
    Share share;
    std::string team;
    std::size_t turns = 0;
    Seconds credit{};  // how far it is behind its share of its team's CPU time
  };

  Turn begin_turn(TaskId task);

  std::size_t depth_;
  Seconds slice_time_;
  Instant time_;
  std::size_t workers_ = 0;
  std::map<std::string, Team> teams_;  // by app; the team of the unthrottled has no name
  std::map<TaskId, Member> members_;
};

}  // namespace ebbwork::dispatcher
