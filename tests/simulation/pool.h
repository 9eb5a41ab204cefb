// One dispatcher's allocation, schedulers, slicers and check clocks, on a made-up clock. Only the
// threads and processes are simulated.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include "dispatcher/gpu/spot_check_schedule.h"
#include "dispatcher/scheduler.h"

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

class Pool {
public:
  // The world outlives it. `on_end` hears of each task that has left.
  Pool(World& world, int cores, const std::vector<DeviceId>& gpus,
       std::function<void(TaskId)> on_end);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() = default;

  void add(TaskId task, const Unit& unit, sdk::Step first_step);
  void grant(TaskId task, const dispatcher::TaskResources& held);
  void limit(const rules::Limits& limits);

  // Call whenever time has passed, before its events.
  void advance();

  // Starts all the work items that it can, and returns when it has more, unless an event comes
  // first. Throws Error if it would exceed its devices.
  Instant employ();

  // By the dispatcher's own reckoning; 0 without a task.
  [[nodiscard]] std::uint64_t memory_bytes() const;

private:
  struct Job {
    Unit unit;
    dispatcher::Slicer slicer;
    bool open = false;
    bool writer_out = false;
  };
  struct Device {
    dispatcher::Scheduler scheduler;
    dispatcher::SpotCheckSchedule checks{false};
    bool has_process = false;
    bool host_busy = false;  // as in GpuExecutor
    std::size_t items = 0;
    std::deque<TaskId> last_served;  // by its free workers
    Instant free_from;
  };
  using Then = std::function<void(Job&)>;

  void reallocate();
  void start_or_stop(DeviceId gpu, Device& device);
  void employ(DeviceId id, Device& device);
  [[nodiscard]] bool has_host_work_item(DeviceId id, TaskId task) const;
  void begin(DeviceId id, const dispatcher::Turn& turn);
  void check(DeviceId id, const dispatcher::Turn& turn, TaskId task);
  void commit(DeviceId id, const dispatcher::Turn& turn, Job& job);
  void run_slice(DeviceId id, const dispatcher::Turn& turn, Job& job);
  void on_host(DeviceId id, const dispatcher::Turn& turn, Seconds took, const Then& then);
  void end_at(Instant when, DeviceId id, const dispatcher::Turn& turn, Seconds took,
              const Then& then);

  World& world_;
  int cores_;
  std::function<void(TaskId)> on_end_;
  rules::Limits limits_;
  Instant next_allocation_;
  dispatcher::ResourcesByTask resources_;
  std::map<TaskId, Job> jobs_;
  std::map<DeviceId, Device> devices_;
  std::map<std::pair<TaskId, std::uint64_t>, Seconds> gpu_times_;  // of slices not yet committed
};

}  // namespace ebbwork::simulation
