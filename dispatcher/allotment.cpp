#include "dispatcher/allotment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dispatcher/placement.h"

namespace ebbwork::dispatcher {
namespace {

// The code, the libraries and the serving thread.
constexpr std::uint64_t kOwnBytes = std::uint64_t{8} << 20;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// How many workers the tasks' memory bounds together leave room for; at least one.
double room_for_workers(const Stakes& stakes) {
  std::uint64_t bounds = 0;
  std::uint64_t jobs = kOwnBytes;
  std::uint64_t per_worker = 0;
  for (const auto& [id, stake] : stakes) {
    if (!stake.footprint) continue;
    if (stake.memory_bound == 0) return kNoLimit;
    bounds += stake.memory_bound;
    jobs += stake.footprint->job_bytes;
    // Any worker may serve any task.
    per_worker = std::max(per_worker, stake.footprint->worker_bytes);
  }
  if (per_worker == 0) return kNoLimit;
  const std::uint64_t workers = (bounds - std::min(bounds, jobs)) / per_worker;
  return static_cast<double>(std::max<std::uint64_t>(workers, 1));
}

// 0 if the rules keep the task off the device.
double throttle_on(DeviceId device, const Stake& stake, const rules::Limits& limits) {
  const rules::AppLimits& app = limits.of_app(stake.app);
  if (device == kCpu) {
    return limits.stopper_of(stake.app) != nullptr ? 0 : app.throttle_percent.value / 100;
  }
  const rules::GpuLimits& gpu = limits.of_gpu(device);
  if (!stake.uses_gpus || stake.unfit_gpus.contains(device) || app.paused.value ||
      gpu.excluded.value)
    return 0;
  return gpu.throttle_percent.value.value_or(app.throttle_percent.value) / 100;
}

void cap(Allowances& allowances, double most) {
  double threads = 0;
  for (const auto& [id, allowance] : allowances) threads += allowance.threads;
  if (threads <= most) return;
  for (auto& [id, allowance] : allowances) allowance.threads *= most / threads;
}

// Only devices that someone may use get an entry.
Allotment own_grants(const Stakes& stakes, const rules::Limits& limits) {
  Allotment allotment;
  for (const auto& [id, stake] : stakes) {
    const auto grant = [&, &id = id, &stake = stake](DeviceId device, double share) {
      const double throttle = throttle_on(device, stake, limits);
      if (share * throttle > 0) allotment.devices[device][id] = {share, throttle, stake.app};
    };
    grant(kCpu, stake.cpus);
    for (const auto& [gpu, share] : stake.gpus) grant(gpu, share);
  }
  const double threads =
      std::min(limits.threads.value.value_or(kNoLimit), room_for_workers(stakes));
  for (auto& [device, allowances] : allotment.devices)
    cap(allowances, device == kCpu ? threads : 1);
  return allotment;
}

bool is_stranded(const Stake& stake, const rules::Limits& limits) {
  const auto excluded = [&limits](const auto& gpu) {
    return limits.of_gpu(gpu.first).excluded.value;
  };
  return stake.holds_gpu && stake.cpus <= 0 && std::ranges::all_of(stake.gpus, excluded);
}

// Each of them counts as one more holder, spread over all the devices.
void shelter_the_stranded(const Stakes& stakes, const rules::Limits& limits, Allotment& allotment) {
  for (auto& [device, allowances] : allotment.devices) {
    Allowances newcomers;
    for (const auto& [id, stake] : stakes) {
      const double throttle = is_stranded(stake, limits) ? throttle_on(device, stake, limits) : 0;
      if (throttle > 0) newcomers[id] = {0, throttle, stake.app};
    }
    const double part =
        1 / static_cast<double>(allowances.size() * allotment.devices.size() + newcomers.size());
    for (auto& [holder, allowance] : allowances) {
      for (auto& [id, newcomer] : newcomers) {
        // A share must not get round its holder's throttle.
        newcomer.threads +=
            allowance.threads * part * std::min(allowance.throttle / newcomer.throttle, 1.0);
      }
      allowance.threads *= 1 - part * static_cast<double>(newcomers.size());
    }
    allowances.merge(newcomers);
  }
}

// Time that a rule has taken away is not lent, so neither side may be throttled.
void admit_guests(const Stakes& stakes, const rules::Limits& limits, Allotment& allotment) {
  for (const auto& [id, stake] : stakes) {
    if (allotment.devices.size() < 2 || !allotment.gives_time_to(id)) continue;
    for (auto& [device, allowances] : allotment.devices) {
      const auto lends = [](const auto& entry) { return entry.second.throttle >= 1; };
      if (throttle_on(device, stake, limits) >= 1 && std::ranges::any_of(allowances, lends)) {
        allowances.try_emplace(id, Allowance{0, 1, stake.app, true});
      }
    }
  }
}

}  // namespace

const Allowances& Allotment::of(DeviceId device) const {
  static const Allowances none;
  const auto found = devices.find(device);
  return found != devices.end() ? found->second : none;
}

Allowance Allotment::of(DeviceId device, TaskId task) const {
  const auto found = of(device).find(task);
  return found != of(device).end() ? found->second : Allowance();
}

bool Allotment::gives_time_to(TaskId task) const {
  return std::ranges::any_of(devices,
                             [&](const auto& entry) { return of(entry.first, task).cpus() > 0; });
}

Allotment allot(const Stakes& stakes, const rules::Limits& limits) {
  Allotment allotment = own_grants(stakes, limits);
  shelter_the_stranded(stakes, limits, allotment);
  admit_guests(stakes, limits, allotment);
  if (limits.placement.value == rules::Placement::kPooled) pool_devices(stakes, allotment);
  return allotment;
}

double pool_of(const Stakes& stakes) {
  double pool = 0;
  for (const auto& [id, stake] : stakes) pool += stake.cpus;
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
