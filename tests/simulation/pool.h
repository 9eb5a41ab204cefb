// One dispatcher's Core on a made-up clock. Only its threads and processes are simulated.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include "dispatcher/core.h"

namespace ebbwork::simulation {

using dispatcher::DeviceId;
using dispatcher::TaskId;

struct Unit {
  sdk::Step steps = 0;
  Seconds step_on_a_core{};
};

// What all the pools of a host share.
struct World {
  std::vector<double> gpu_speeds;  // in cores
  Instant time = {};
  std::multimap<Instant, std::function<void()>> events = {};
  std::mt19937 random = std::mt19937(1);
  // On work items that have ended, or for a GPU, on slices that were kept.
  std::map<DeviceId, Seconds> busy = {};
};

class Pool : NonCopyable {
public:
  // The world must outlive it. `on_end` hears of each task that has left.
  Pool(World& world, int cores, const std::vector<DeviceId>& gpus,
       std::function<void(TaskId)> on_end);

  void add(TaskId task, const Unit& unit, sdk::Step first_step);
  void grant(TaskId task, const dispatcher::TaskResources& resources);
  void limit(const rules::Limits& limits);

  // Call it whenever time has passed, before the events of that time.
  void advance() { core_.advance(world_.time); }

  // Starts all the work items that it can, and returns when it may have more, unless an event comes
  // first. Throws Error if the core gives out more than the pool has.
  Instant assign_work();

  // By the dispatcher's own reckoning; 0 without a task.
  [[nodiscard]] std::uint64_t memory_bytes();

private:
  struct Workers {
    std::size_t busy = 0;
    std::deque<TaskId> last_tasks;  // of those that are free
    Instant gpu_free_from;
  };

  void update();
  void start(const dispatcher::Turn& turn, dispatcher::WorkItem item);

  // Does the item, and returns what that took of its device and when it ends.
  std::pair<Seconds, Instant> perform(dispatcher::WorkItem& item);

  World& world_;
  int cores_;
  std::function<void(TaskId)> on_end_;
  dispatcher::Core core_;
  dispatcher::Tasks tasks_;
  dispatcher::ResourcesByTask resources_;
  rules::Limits limits_;
  Instant next_update_;
  std::map<TaskId, Unit> units_;
  std::map<DeviceId, Workers> workers_;
};

}  // namespace ebbwork::simulation
