#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "dispatcher/allocation.h"
#include "src/platform/clock.h"

namespace ebbwork::dispatcher {

// What slices are sized for. Estimates can be off by a factor of two, and 50 ms is the promise.
inline constexpr Seconds kSliceTime{0.02};
inline constexpr Seconds kThrottledSliceTime{0.01};
// Each of a GPU's slices costs the host the same, and their times are better predicted.
inline constexpr Seconds kGpuSliceTime{0.04};

// Leave for one worker to spend about a slice's time on a task. Most work items take one turn.
struct Turn {
  TaskId task = 0;
  Seconds length = kSliceTime;
  std::optional<std::string> team = std::nullopt;  // that pays for it, if any
};

// Says who works on one device, on what and when. It knows no threads or sockets, and is told the
// time.
//
// Tasks work in teams: one for each throttled app, and one for all the others. Within a team each
// task gets its share, and what one cannot use is lent to the rest. A team earns CPU time at the
// rate that it is allowed, and a turn starts only when the one before has been earned. So turns are
// evenly spaced, whichever workers take them, and a throttle never starts or stops all at once.
class Scheduler {
public:
  // A GPU has `depth` turns under way at a time, unless it is throttled.
  explicit Scheduler(std::size_t depth = 1, Seconds slice_time = kSliceTime)
      : depth_(depth), slice_time_(slice_time) {}

  // Call before the others whenever time has passed.
  void advance(Instant time);

  void update(const Shares& shares);

  [[nodiscard]] std::size_t workers() const { return workers_; }
  [[nodiscard]] Share share_of(TaskId task) const;

  // For a free worker. It stays with the task that it `last` served, whose data it has at hand,
  // unless another is well behind.
  std::optional<Turn> next_turn(TaskId last, const std::function<bool(TaskId)>& has_work);

  // For a worker that is part-way through a work item. If the task may not work at all, the turn is
  // free, so that the work item can end. WorkerPool decides how many such turns it gets.
  std::optional<Turn> further_turn(TaskId task);

  // Debts are capped, so a loan is not repaid in a long burst.
  void end_turn(const Turn& turn, Seconds cpu_time);

  // When a team that is resting may go on.
  [[nodiscard]] Instant next_wake() const;

private:
  struct Team {
    double threads = 0;
    double throttle = 1;
    std::size_t turns = 0;  // under way
    Seconds balance{};      // earned, less spent; turns under way count at their planned length

    [[nodiscard]] double rate() const { return threads * throttle; }
    [[nodiscard]] Seconds turn_length() const {
      return throttle < 1 ? kThrottledSliceTime : kSliceTime;
    }
    [[nodiscard]] bool rests() const;
    [[nodiscard]] bool ready(std::size_t depth) const;
    void limit_savings();
  };
  struct Member {
    Share share;
    std::string team;
    std::size_t turns = 0;
    Seconds credit{};  // the CPU time that it is behind its part of its team's work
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
