#include "dispatcher/allocation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dispatcher/placement.h"
#include "src/base/lookup.h"

namespace ebbwork::dispatcher {
namespace {

// The dispatcher's own memory, for its code, its libraries and its event loop.
constexpr std::uint64_t kOwnBytes = std::uint64_t{8} << 20;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// How many workers the tasks' memory bounds together leave room for; at least one.
double room_for_workers(const ResourcesByTask& resources) {
  std::uint64_t bounds = 0;
  std::uint64_t jobs = kOwnBytes;
  std::uint64_t per_worker = 0;
  for (const auto& [id, task] : resources) {
    if (!task.footprint) continue;
    if (task.memory_bound == 0) return kNoLimit;
    bounds += task.memory_bound;
    jobs += task.footprint->job_bytes;
    // Any worker may serve any task, so each needs room for the largest.
    per_worker = std::max(per_worker, task.footprint->worker_bytes);
  }
  if (per_worker == 0) return kNoLimit;
  const std::uint64_t workers = (bounds - std::min(bounds, jobs)) / per_worker;
  return static_cast<double>(std::max<std::uint64_t>(workers, 1));
}

// It is 0 if the rules keep the task off the device.
double throttle_on(DeviceId device, const TaskResources& task, const rules::Limits& limits) {
  const rules::AppLimits& app = limits.of_app(task.app);
  if (device == kCpu) {
    return limits.stopper_of(task.app) != nullptr ? 0 : app.throttle_percent.value / 100;
  }
  const rules::GpuLimits& gpu = limits.of_gpu(device);
  if (!task.uses_gpus || task.unfit_gpus.contains(device) || app.paused.value || gpu.excluded.value)
    return 0;
  return gpu.throttle_percent.value.value_or(app.throttle_percent.value) / 100;
}

double threads_of(const Shares& shares) {
  double threads = 0;
  for (const auto& [id, share] : shares) threads += share.threads;
  return threads;
}

// Under a governor, the tasks of other projects share the limit.
double own_part_of_numthreads(const Shares& shares, const rules::Limits& limits) {
  const double own = threads_of(shares);
  return limits.threads.value.value_or(kNoLimit) * own / std::max(own, limits.machine.working_cpus);
}

// While the client lets a task run for only a part of the time, it has been limited that much
// already.
void allow_for_client(Share& share, double granted, double part_of_time) {
  if (part_of_time <= 0 || part_of_time >= 1) return;
  const double cpus = share.cpus() / part_of_time;
  share.throttle = std::min(share.throttle / part_of_time, 1.0);
  share.threads = std::min(cpus / share.throttle, granted);
}

void cap(Shares& shares, double most) {
  const double threads = threads_of(shares);
  if (threads <= most) return;
  for (auto& [id, share] : shares) share.threads *= most / threads;
}

// Gives each task its own grant, within the limits. Only devices that some task may use get an
// entry.
Allocation own_grants(const ResourcesByTask& resources, const rules::Limits& limits) {
  Allocation allocation;
  for (const auto& [id, task] : resources) {
    const auto grant = [&, &id = id, &task = task](DeviceId device, double share) {
      const double throttle = throttle_on(device, task, limits);
      if (share * throttle > 0) allocation.devices[device][id] = {share, throttle, task.app};
    };
    grant(kCpu, task.cpus);
    for (const auto& [gpu, share] : task.gpus) grant(gpu, share);
  }
  for (auto& [device, shares] : allocation.devices) {
    const bool is_cpu = device == kCpu;
    if (is_cpu) cap(shares, own_part_of_numthreads(shares, limits));
    for (auto& [id, share] : shares) {
      const TaskResources& task = resources.at(id);
      allow_for_client(share, is_cpu ? task.cpus : task.gpus.at(device),
                       task.holds_gpu ? limits.machine.gpu_time : limits.machine.cpu_time);
    }
    cap(shares, is_cpu ? room_for_workers(resources) : 1);
  }
  return allocation;
}

// A GPU that has failed is not among the task's GPUs, so this holds for it as for an excluded one.
bool has_lost_its_device(const TaskResources& task, const rules::Limits& limits) {
  const auto excluded = [&limits](const auto& gpu) {
    return limits.of_gpu(gpu.first).excluded.value;
  };
  return task.holds_gpu && task.cpus <= 0 && std::ranges::all_of(task.gpus, excluded);
}

// A task that has lost its only GPU, and has no CPU, gets as much as one more task would, spread
// evenly over all the devices.
void replace_lost_gpus(const ResourcesByTask& resources, const rules::Limits& limits,
                       Allocation& allocation) {
  for (auto& [device, shares] : allocation.devices) {
    Shares newcomers;
    for (const auto& [id, task] : resources) {
      const double throttle =
          has_lost_its_device(task, limits) ? throttle_on(device, task, limits) : 0;
      if (throttle > 0) newcomers[id] = {0, throttle, task.app};
    }
    const double part =
        1 / static_cast<double>(shares.size() * allocation.devices.size() + newcomers.size());
    for (auto& [holder, share] : shares) {
      for (auto& [id, newcomer] : newcomers) {
        // The newcomer may not get more time than the holder's throttle would have allowed.
        newcomer.threads +=
            share.threads * part * std::min(share.throttle / newcomer.throttle, 1.0);
      }
      share.threads *= 1 - part * static_cast<double>(newcomers.size());
    }
    shares.merge(newcomers);
  }
}

// Lets each running task use, as a guest, the devices of which it has no share. Time that a rule
// has taken away is not lent, so neither the guest nor the lender may be throttled.
void admit_guests(const ResourcesByTask& resources, const rules::Limits& limits,
                  Allocation& allocation) {
  for (const auto& [id, task] : resources) {
    if (allocation.devices.size() < 2 || !allocation.gives_time_to(id)) continue;
    for (auto& [device, shares] : allocation.devices) {
      const auto lends = [](const auto& entry) { return entry.second.throttle >= 1; };
      if (throttle_on(device, task, limits) >= 1 && std::ranges::any_of(shares, lends)) {
        shares.try_emplace(id, Share{0, 1, task.app, true});
      }
    }
  }
}

}  // namespace

const Shares& Allocation::of(DeviceId device) const {
  static const Shares none;
  const auto found = devices.find(device);
  return found != devices.end() ? found->second : none;
}

Share Allocation::of(DeviceId device, TaskId task) const {
  return lookup(of(device), task).value_or(Share());
}

bool Allocation::gives_time_to(TaskId task) const {
  return std::ranges::any_of(devices,
                             [&](const auto& entry) { return of(entry.first, task).cpus() > 0; });
}

Allocation allocate(const ResourcesByTask& resources, const rules::Limits& limits) {
  Allocation allocation = own_grants(resources, limits);
  replace_lost_gpus(resources, limits, allocation);
  admit_guests(resources, limits, allocation);
  if (limits.placement.value == rules::Placement::kPooled) pool_devices(resources, allocation);
  return allocation;
}

double pool_of(const ResourcesByTask& resources) {
  double pool = 0;
  for (const auto& [id, task] : resources) pool += task.cpus;
  return pool;
}

std::size_t workers_for(double threads) {
  return threads > 0 ? static_cast<std::size_t>(std::max(std::ceil(threads - kRoundingCpus), 1.0))
                     : 0;
}

std::uint64_t least_memory_for(const sdk::Footprint& footprint) {
  return kOwnBytes + footprint.job_bytes + footprint.worker_bytes;
}

}  // namespace ebbwork::dispatcher
