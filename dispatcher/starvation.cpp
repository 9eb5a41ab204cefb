#include "dispatcher/starvation.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::dispatcher {
namespace {

// Rules may depend on the pool, so tasks that the client starts together must get to meet.
constexpr Seconds kShortestStay{2};

// The client tries its queued tasks one after another, each for a few seconds. Were the first back
// before the last had left, no other project would get a turn. So each further task on a CPU stays
// away longer.
constexpr Seconds kDelayForEachQueued{10};
constexpr Seconds kLongestQueueDelay = std::chrono::minutes(10);

std::string group_of(const Stake& stake) {
  return stake.holds_gpu ? stake.app + " on GPUs" : stake.app;
}

}  // namespace

void Starvation::update(const Stakes& stakes, const rules::Limits& limits, Instant time,
                        const std::set<TaskId>& stopped_on_gpus) {
  time_ = time;
  for (const rules::AppLimits& app : limits.apps) {
    if (limits.stopper_of(app.app) == nullptr) {
      stoppages_.erase(app.app);
      continue;
    }
    double& largest = stoppages_.try_emplace(app.app, Stoppage{time}).first->second.largest_pool;
    largest = std::max(largest, pool_of(stakes));
  }
  for (const auto& [id, stake] : stakes) {
    if (stake.holds_gpu && stopped_on_gpus.empty()) stoppages_.erase(group_of(stake));
    if (stopped_on_gpus.contains(id)) stoppages_.try_emplace(group_of(stake), Stoppage{time});
  }
  std::erase_if(tasks_, [&stakes](const auto& entry) { return !stakes.contains(entry.first); });
  const Seconds patience(limits.hand_back_after_s.value);
  for (const auto& [id, stake] : stakes) {
    Wait& wait = tasks_.try_emplace(id, Wait{stake.waited}).first->second;
    const auto found = stoppages_.find(group_of(stake));
    if (found == stoppages_.end() || (stake.holds_gpu && !stopped_on_gpus.contains(id))) {
      wait = {};
      continue;
    }
    Stoppage& stoppage = found->second;
    wait.start = std::min(wait.start, time);
    const Instant served = std::min(stoppage.start, wait.start - wait.earlier) + patience;
    wait.end = std::max(served, wait.start + std::min(patience, kShortestStay));
    // A suspended task has nothing to hand back.
    if (time < wait.end || !stake.running()) {
      wait.hand_back.reset();
    } else if (!wait.hand_back) {
      stoppage.gone.insert(stake.identity);
      const double ahead =
          std::floor(static_cast<double>(stoppage.gone.size() - 1) / stoppage.largest_pool);
      wait.hand_back = {std::max(patience, wait.earlier),
                        Seconds(limits.return_after_s.value) +
                            std::min(ahead * kDelayForEachQueued, kLongestQueueDelay)};
    }
  }
}

std::optional<Starvation::HandBack> Starvation::hand_back(TaskId task) const {
  const auto wait = tasks_.find(task);
  return wait != tasks_.end() ? wait->second.hand_back : std::nullopt;
}

Instant Starvation::next_wake() const {
  Instant wake = kNever;
  for (const auto& [id, wait] : tasks_) {
    if (wait.end > time_) wake = std::min(wake, wait.end);
  }
  return wake;
}

}  // namespace ebbwork::dispatcher
