#include "ebbwork/dispatcher/allotment.h"

#include <algorithm>
#include <cmath>
#include <limits>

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

double gpu_allowance(const Stake& stake, const rules::Limits& limits) {
  if (!stake.gpu || stake.cpus <= 0) return 0;
  const rules::AppLimits& app = limits.of_app(stake.app);
  const rules::GpuLimits& gpu = limits.of_gpu(*stake.gpu);
  if (app.paused.value || gpu.excluded.value) return 0;
  return stake.gpu_share * gpu.throttle_percent.value.value_or(app.throttle_percent.value) / 100;
}

}  // namespace

std::map<TaskId, Allowance> allot(const Stakes& stakes, const rules::Limits& limits) {
  std::map<TaskId, Allowance> allowances;
  double threads = 0;
  for (const auto& [id, stake] : stakes) {
    Allowance& allowance = allowances[id];
    allowance.gpu = gpu_allowance(stake, limits);
    if (limits.stopper_of(stake.app) != nullptr) continue;
    allowance.threads = stake.cpus;
    allowance.throttle = limits.of_app(stake.app).throttle_percent.value / 100;
    threads += stake.cpus;
  }
  const double most = std::min(limits.threads.value.value_or(kNoLimit), room_for_workers(stakes));
  if (threads > most) {
    for (auto& [id, allowance] : allowances) allowance.threads *= most / threads;
  }
  return allowances;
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
