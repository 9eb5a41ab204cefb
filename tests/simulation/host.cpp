#include "tests/simulation/host.h"

#include <numeric>

#include "tests/support/made_up.h"

namespace ebbwork::simulation {

Host::Host(Setup setup) : setup_(std::move(setup)), world_{setup_.gpu_speeds} {
  std::vector<DeviceId> gpus(setup_.gpu_speeds.size());
  std::iota(gpus.begin(), gpus.end(), 0);
  const bool separate = setup_.arrangement == Arrangement::kSeparate;
  const auto pool_for = [&](int own_cores, const std::vector<DeviceId>& own_gpus) {
    if (separate || pools_.empty()) {
      pools_.emplace_back(world_, separate ? own_cores : setup_.cores, separate ? own_gpus : gpus,
                          [this](TaskId task) { end_task(task); });
    }
    return &pools_.back();
  };
  for (int core = 0; core < setup_.cores; ++core) {
    start_task({pool_for(1, {}), {"multibeam", 1, {}, false, true}}, setup_.under_way);
  }
  for (const DeviceId gpu : gpus) {
    const Slot slot{pool_for(0, {gpu}), {"multibeam", 0, {{gpu, 0.5}}, true, true}};
    for (int i = 0; i < 2; ++i) start_task(slot, setup_.under_way);
  }
  share_devices();
}

void Host::follow(const std::string& rules) {
  const rules::Limits limits = test::Trial(rules).limits();
  for (Pool& pool : pools_) pool.limit(limits);
  suspended_.clear();
}

void Host::keep_to(int cores) {
  follow(fmt::format("numthreads = {}", cores));
  if (setup_.arrangement != Arrangement::kSeparate) return;
  const rules::Limits paused = test::Trial("pause()").limits();
  for (int core = cores; core < setup_.cores; ++core) {
    suspended_.push_back(&pools_.at(core));
    suspended_.back()->limit(paused);
  }
}

void Host::run_for(Seconds length) {
  for (const Instant end = world_.time + length; world_.time < end && !running_.empty();) {
    Instant wake = end;
    std::uint64_t memory_bytes = 0;
    for (Pool& pool : pools_) {
      wake = std::min(wake, pool.assign_work());
      memory_bytes += pool.memory_bytes();
    }
    peak_memory_bytes_ = std::max(peak_memory_bytes_, memory_bytes);
    auto& events = world_.events;
    if (!events.empty()) wake = std::min(wake, events.begin()->first);
    // All that ends within a moment is one round of the event loop.
    world_.time = std::max(wake, world_.time) + Seconds(2e-4);
    for (Pool& pool : pools_) pool.advance();
    while (!events.empty() && events.begin()->first <= world_.time) {
      events.extract(events.begin()).mapped()();
    }
  }
}

void Host::start_task(const Slot& slot, bool part_way) {
  if (setup_.queue.empty()) return;
  const Unit unit = setup_.queue.front();
  setup_.queue.pop_front();
  running_[++last_task_] = slot;
  slot.pool->add(last_task_, unit, part_way ? world_.random() % unit.steps : 0);
  slot.pool->grant(last_task_, slot.resources);
}

void Host::end_task(TaskId task) {
  results_.push_back(elapsed());
  const Slot slot = running_.extract(task).mapped();
  // A core with nothing new to start takes up a suspended task.
  while (setup_.queue.empty() && slot.resources.cpus > 0 && !suspended_.empty()) {
    Pool& pool = *suspended_.back();
    suspended_.pop_back();
    pool.limit({});
    if (pool.memory_bytes() > 0) break;
  }
  start_task(slot, false);
  share_devices();
}

void Host::share_devices() {
  if (setup_.arrangement != Arrangement::kShared || running_.empty()) return;
  const double share = 1 / static_cast<double>(running_.size());
  dispatcher::TaskResources resources{
      "multibeam", setup_.cores * share, {}, !setup_.gpu_speeds.empty(), true};
  for (DeviceId gpu = 0; gpu < std::ssize(setup_.gpu_speeds); ++gpu) resources.gpus[gpu] = share;
  for (const auto& [task, slot] : running_) slot.pool->grant(task, resources);
}

}  // namespace ebbwork::simulation
