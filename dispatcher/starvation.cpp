#include "ebbwork/dispatcher/starvation.h"

#include <algorithm>

namespace ebbwork::dispatcher {
namespace {

// Rules may depend on the pool, so tasks that the client starts together must get to meet.
constexpr Seconds kShortestStay{2};

}  // namespace

void Starvation::update(const Stakes& stakes, const rules::Limits& limits, Instant time) {
  time_ = time;
  for (const rules::AppLimits& app : limits.apps) {
    if (limits.stopper_of(app.app) != nullptr) {
      stopped_since_.try_emplace(app.app, time);
    } else {
      stopped_since_.erase(app.app);
    }
  }
  std::erase_if(tasks_, [&stakes](const auto& entry) { return !stakes.contains(entry.first); });
  const Seconds patience(limits.hand_back_after_s.value);
  for (const auto& [id, stake] : stakes) {
    Wait& wait = tasks_.try_emplace(id, Wait{stake.returning}).first->second;
    const auto stopped = stopped_since_.find(stake.app);
    if (stopped == stopped_since_.end() || stake.cpus <= 0) {
      wait = {.returning = wait.returning && stopped != stopped_since_.end()};
      continue;
    }
    wait.start = std::min(wait.start, time);
    wait.end = wait.start + std::min(patience, kShortestStay);
    if (!wait.returning) wait.end = std::max(wait.end, stopped->second + patience);
  }
}

bool Starvation::starved(TaskId task) const {
  const auto wait = tasks_.find(task);
  return wait != tasks_.end() && time_ >= wait->second.end;
}

Instant Starvation::next_wake() const {
  Instant wake = kNever;
  for (const auto& [id, wait] : tasks_) {
    if (wait.end > time_) wake = std::min(wake, wait.end);
  }
  return wake;
}

}  // namespace ebbwork::dispatcher
