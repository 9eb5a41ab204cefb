#include "dispatcher/starvation.h"

#include <algorithm>
#include <cmath>

#include "src/base/lookup.h"

namespace ebbwork::dispatcher {
namespace {

// Every task stays at least this long. Rules may depend on the size of the pool, so tasks that the
// client starts together must be counted together.
constexpr Seconds kShortestStay{2};

// The client tries its queued tasks one after another, each for a few seconds. If the first came
// back before the last had left, no other project would get a turn. So each further task on a CPU
// stays away longer.
constexpr Seconds kDelayForEachQueued{10};
constexpr Seconds kLongestQueueDelay = std::chrono::minutes(10);

std::string group_of(const TaskResources& task) {
  return task.holds_gpu ? task.app + " on GPUs" : task.app;
}

}  // namespace

void Starvation::update(const ResourcesByTask& resources, const rules::Limits& limits, Instant time,
                        const std::set<TaskId>& stopped_on_gpus) {
  time_ = time;
  for (const rules::AppLimits& app : limits.apps) {
    if (limits.stopper_of(app.app) == nullptr) {
      stoppages_.erase(app.app);
      continue;
    }
    double& largest = stoppages_.try_emplace(app.app, Stoppage{time}).first->second.largest_pool;
    largest = std::max(largest, pool_of(resources));
  }
  for (const auto& [id, task] : resources) {
    if (task.holds_gpu && stopped_on_gpus.empty()) stoppages_.erase(group_of(task));
    if (stopped_on_gpus.contains(id)) stoppages_.try_emplace(group_of(task), Stoppage{time});
  }
  std::erase_if(tasks_,
                [&resources](const auto& entry) { return !resources.contains(entry.first); });
  const Seconds patience(limits.hand_back_after_s.value);
  for (const auto& [id, task] : resources) {
    Wait& wait = tasks_.try_emplace(id, Wait{task.waited}).first->second;
    const auto found = stoppages_.find(group_of(task));
    if (found == stoppages_.end() || (task.holds_gpu && !stopped_on_gpus.contains(id))) {
      wait = {};
      continue;
    }
    Stoppage& stoppage = found->second;
    wait.start = std::min(wait.start, time);
    const Instant served = std::min(stoppage.start, wait.start - wait.earlier) + patience;
    wait.end = std::max(served, wait.start + std::min(patience, kShortestStay));
    // A suspended task has nothing to hand back.
    if (time < wait.end || !task.running()) {
      wait.hand_back.reset();
    } else if (!wait.hand_back) {
      stoppage.gone.insert(task.identity);
      const double ahead =
          std::floor(static_cast<double>(stoppage.gone.size() - 1) / stoppage.largest_pool);
      wait.hand_back = {std::max(patience, wait.earlier),
                        Seconds(limits.return_after_s.value) +
                            std::min(ahead * kDelayForEachQueued, kLongestQueueDelay)};
    }
  }
}

std::optional<Starvation::HandBack> Starvation::hand_back(TaskId task) const {
  return lookup(tasks_, task).value_or(Wait{}).hand_back;
}

Instant Starvation::next_wake() const {
  Instant wake = kNever;
  for (const auto& [id, wait] : tasks_) {
    if (wait.end > time_) wake = std::min(wake, wait.end);
  }
  return wake;
}

}  // namespace ebbwork::dispatcher
