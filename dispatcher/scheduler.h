// Who works, and on what. These are pure functions: they know no threads, sockets or clocks.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "ebbwork/base/clock.h"
#include "ebbwork/sdk/job.h"

namespace ebbwork::dispatcher {

// What slices are sized for. Estimates can be off by a factor of two, and 50 ms is the promise.
inline constexpr Seconds kSliceTime{0.02};

// A pool of 1.5 CPUs is two workers, the last of them busy half the time.
std::size_t workers_for(double pool_cpus);
double duty_of(std::size_t worker, double pool_cpus);

// How long a worker has to rest after being busy, to keep to its duty.
Seconds rest_after(Seconds busy, double duty);

// A task's stake in the pool.
struct Share {
  double cpus = 0;  // its grant
  std::size_t busy_workers = 0;
  bool has_work = false;
  Seconds credit{};  // the CPU time that it is behind its part of all the work done

  std::uint64_t memory_bound = 0;                          // 0 for none
  std::optional<sdk::Footprint> footprint = std::nullopt;  // known once its job is open
};

double pool_of(std::span<const Share> shares);

// The memory of a dispatcher that has only this job and one worker.
std::uint64_t least_memory_for(const sdk::Footprint& footprint);

// The pool, less any workers for which the tasks' memory bounds together leave no room.
double usable_pool(std::span<const Share> shares);

// The task that a free worker should take on, if any. Each advances on its own grant, and what one
// cannot use is lent to the others. A worker stays with the task that it `last` served, whose data
// it has at hand, unless another is well behind.
std::optional<std::size_t> choose_task(std::span<const Share> shares,
                                       std::optional<std::size_t> last);

// Books the CPU time of a chore. Debts are capped, so a loan is not repaid in a long burst.
void charge(std::span<Share> shares, std::size_t task, Seconds cpu_time);

}  // namespace ebbwork::dispatcher
