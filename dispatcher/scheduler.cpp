#include "ebbwork/dispatcher/scheduler.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kLoyalty = 5 * kSliceTime;
constexpr Seconds kLargestCredit = 25 * kSliceTime;

// The code, the libraries and the serving thread.
constexpr std::uint64_t kOwnBytes = std::uint64_t{8} << 20;

// Ten grants of 0.1 may add up to a hair over one CPU.
constexpr double kRoundingCpus = 1e-6;

}  // namespace

std::size_t workers_for(double pool_cpus) {
  return static_cast<std::size_t>(std::ceil(pool_cpus - kRoundingCpus));
}

double duty_of(std::size_t worker, double pool_cpus) {
  return std::clamp(pool_cpus - static_cast<double>(worker), 0.0, 1.0);
}

Seconds rest_after(Seconds busy, double duty) {
  return duty > 0 ? busy * (1 / duty - 1) : Seconds::max();
}

double pool_of(std::span<const Share> shares) {
  double pool = 0;
  for (const Share& share : shares) pool += share.cpus;
  return pool;
}

std::uint64_t least_memory_for(const sdk::Footprint& footprint) {
  return kOwnBytes + footprint.job_bytes + footprint.worker_bytes;
}

double usable_pool(std::span<const Share> shares) {
  const double pool = pool_of(shares);
  std::uint64_t bounds = 0;
  std::uint64_t jobs = kOwnBytes;
  std::uint64_t per_worker = 0;
  for (const Share& share : shares) {
    if (!share.footprint) continue;
    if (share.memory_bound == 0) return pool;
    bounds += share.memory_bound;
    jobs += share.footprint->job_bytes;
    // Any worker may serve any task.
    per_worker = std::max(per_worker, share.footprint->worker_bytes);
  }
  if (per_worker == 0) return pool;
  const std::uint64_t workers = (bounds - std::min(bounds, jobs)) / per_worker;
  return std::min(pool, static_cast<double>(std::max<std::uint64_t>(workers, 1)));
}

std::optional<std::size_t> choose_task(std::span<const Share> shares,
                                       std::optional<std::size_t> last) {
  std::optional<std::size_t> chosen;
  Seconds greatest_claim{};
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Share& share = shares[i];
    if (!share.has_work || share.cpus <= 0) continue;
    // Chores under way have not been charged yet.
    const Seconds claim = share.credit +
                          (share.cpus - static_cast<double>(share.busy_workers)) * kSliceTime +
                          (i == last ? kLoyalty : Seconds());
    if (!chosen || claim > greatest_claim) {
      chosen = i;
      greatest_claim = claim;
    }
  }
  return chosen;
}

void charge(std::span<Share> shares, std::size_t task, Seconds cpu_time) {
  const double pool = pool_of(shares);
  if (pool <= 0) return;
  shares[task].credit -= cpu_time;
  for (Share& share : shares) {
    share.credit =
        std::clamp(share.credit + cpu_time * share.cpus / pool, -kLargestCredit, kLargestCredit);
  }
}

}  // namespace ebbwork::dispatcher
