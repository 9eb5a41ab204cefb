#include "governor/suspension.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/lookup.h"

namespace ebbwork::governor {
namespace {

constexpr Seconds kShortestWork{10};
constexpr Seconds kLongestRest = std::chrono::hours(1);
constexpr Seconds kOverdueWork = std::chrono::minutes(2);

// A suspended client starts no task. If it might have one that the rules allow, it gets a moment
// now and then.
constexpr Seconds kLongestPartialPause = std::chrono::minutes(10);
constexpr Seconds kTimeToSchedule{10};

}  // namespace

bool SuspensionPolicy::should_suspend(std::span<const LimitedTask> tasks, double share,
                                      Seconds patience, Instant time) {
  alternate(tasks, share, std::max(time - std::exchange(time_, time), Seconds()));
  const bool all_stopped = !tasks.empty() && std::ranges::all_of(tasks, [](const LimitedTask& one) {
    return one.limit.share == 0;
  });
  stopped_since_ = all_stopped ? std::min(stopped_since_, time) : kNever;
  return all_stopped ? is_long_pause(tasks, share > 0 ? patience : Seconds()) : is_resting_;
}

bool SuspensionPolicy::is_overdue() const {
  return !is_resting_ && excess_work_ > kOverdueWork;
}

bool SuspensionPolicy::is_long_pause(std::span<const LimitedTask> tasks, Seconds patience) const {
  const Seconds suspended = time_ - stopped_since_ - patience;
  const Seconds into_period(
      std::fmod(suspended.count(), (kLongestPartialPause + kTimeToSchedule).count()));
  return suspended >= Seconds() && (into_period < kLongestPartialPause ||
                                    std::ranges::none_of(tasks, &LimitedTask::others_could_run));
}

// Work goes on until the tasks have saved some of it. Otherwise they might never get any further.
void SuspensionPolicy::alternate(std::span<const LimitedTask> tasks, double share,
                                 Seconds elapsed) {
  excess_work_ += ((is_resting_ ? 0 : 1) - share) * elapsed;
  if (share <= 0) {
    is_resting_ = true;
    excess_work_ = {};
  } else if (!is_resting_) {
    is_resting_ = share < 1 && excess_work_ >= (1 - share) * kShortestWork &&
                  std::ranges::none_of(
                      tasks, [this](const LimitedTask& one) { return would_lose_work(one); });
    if (is_resting_) excess_work_ = std::min(excess_work_, share * kLongestRest);
  } else if (share >= 1 || excess_work_ <= Seconds()) {
    is_resting_ = false;
    excess_work_ = std::min(excess_work_, Seconds());
    checkpoints_.clear();
    for (const LimitedTask& one : tasks)
      checkpoints_[one.task->id] = one.task->cpu_time_at_checkpoint;
  }
}

bool SuspensionPolicy::would_lose_work(const LimitedTask& limited) const {
  const ClientTask& task = *limited.task;
  return limited.limit.share > 0 && task.loses_work_if_suspended() &&
         lookup(checkpoints_, task.id) == task.cpu_time_at_checkpoint;
}

}  // namespace ebbwork::governor
