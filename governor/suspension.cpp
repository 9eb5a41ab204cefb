#include "governor/suspension.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/lookup.h"

namespace ebbwork::governor {
namespace {

constexpr Seconds kShortestWork{10};
constexpr Seconds kLongestRest = std::chrono::hours(1);

// A suspended client starts no task. If another app's might run, it gets a moment now and then.
constexpr Seconds kLongestPartialPause = std::chrono::minutes(10);
constexpr Seconds kTimeToSchedule{10};

}  // namespace

bool SuspensionPolicy::should_suspend(std::span<const LimitedTask> tasks, double share,
                                      Seconds patience, Instant time) {
  const bool is_resting = is_rest_of_throttle(tasks, share, time);
  return is_long_pause(tasks, patience, time) || is_resting;
}

bool SuspensionPolicy::is_long_pause(std::span<const LimitedTask> tasks, Seconds patience,
                                     Instant time) {
  const bool all_stopped = !tasks.empty() && std::ranges::all_of(tasks, [](const LimitedTask& one) {
    return one.limit.share == 0;
  });
  stopped_since_ = all_stopped ? std::min(stopped_since_, time) : kNever;
  if (!all_stopped || time < stopped_since_ + patience) return false;
  if (std::ranges::none_of(tasks, &LimitedTask::others_could_run)) return true;
  const Seconds suspended = time - stopped_since_ - patience;
  return std::fmod(suspended.count(), (kLongestPartialPause + kTimeToSchedule).count()) <
         kLongestPartialPause.count();
}

// Work goes on until the tasks have saved some of it. Otherwise they might never get any further.
bool SuspensionPolicy::is_rest_of_throttle(std::span<const LimitedTask> tasks, double share,
                                           Instant time) {
  const Seconds elapsed = time - std::exchange(time_, time);
  if (share >= 1) return is_throttling_ = false;
  if (!std::exchange(is_throttling_, true)) {
    is_resting_ = true;
    excess_work_ = (1 - share) * kShortestWork;
  } else {
    excess_work_ += ((is_resting_ ? 0 : 1) - share) * elapsed;
  }
  excess_work_ = std::min(excess_work_, share * kLongestRest);

  if (share <= 0) {
    is_resting_ = true;
  } else if (!is_resting_) {
    is_resting_ = time >= work_start_ + kShortestWork &&
                  std::ranges::none_of(
                      tasks, [this](const LimitedTask& one) { return would_lose_work(one); });
  } else if (excess_work_ <= Seconds()) {
    is_resting_ = false;
    work_start_ = time;
    checkpoints_.clear();
    for (const LimitedTask& one : tasks)
      checkpoints_[one.task->id] = one.task->cpu_time_at_checkpoint;
  }
  return is_resting_;
}

bool SuspensionPolicy::would_lose_work(const LimitedTask& limited) const {
  const ClientTask& task = *limited.task;
  return limited.limit.share > 0 && task.loses_work_if_suspended() &&
         lookup(checkpoints_, task.id) == task.cpu_time_at_checkpoint;
}

}  // namespace ebbwork::governor
