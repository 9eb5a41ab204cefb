#include "governor/duty_cycle.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ebbwork::governor {
namespace {

constexpr Seconds kLongPeriod{20};
constexpr Seconds kShortestMoment{0.1};

// A program that shares a GPU with a task waits for it, so a GPU has the shortest period.
constexpr Seconds kGpuPeriod{0.1};

// Each turn costs the governor a wake-up, and each task two signals. So the more tasks there are,
// the longer is the period, and beyond this many turns several tasks share one.
constexpr std::size_t kMostTurns = 16;

Seconds period_for(std::size_t tasks) {
  if (tasks <= 6) return Seconds(0.2);
  if (tasks <= kMostTurns) return Seconds(0.5);
  return Seconds(tasks <= 2 * kMostTurns ? 1 : 2);
}

// How far into its period the cycle is.
Seconds phase_of(const DutyCycle& cycle, Instant time) {
  const Seconds since_start = time - cycle.start;
  return since_start - cycle.period * std::floor(since_start / cycle.period);
}

void take_turns(std::span<const Demand> demands, std::vector<std::size_t> tasks,
                std::vector<DutyCycle>& cycles) {
  std::ranges::stable_sort(tasks, {}, [&](std::size_t i) { return demands[i].share; });
  const Seconds period = period_for(tasks.size());
  const std::size_t most_in_turn = (tasks.size() + kMostTurns - 1) / kMostTurns;
  DutyCycle turn{Instant(), Seconds(), period};
  std::size_t in_turn = 0;
  for (const std::size_t i : tasks) {
    const Seconds length = demands[i].share * period;
    if (length != turn.length || in_turn == most_in_turn) {
      turn = {turn.start + turn.length, length, period};
      in_turn = 0;
    }
    cycles[i] = turn;
    ++in_turn;
  }
}

}  // namespace

bool DutyCycle::runs_at(Instant time) const {
  return length >= period || phase_of(*this, time) < length;
}

Instant DutyCycle::next_change(Instant time) const {
  if (length >= period) return kNever;
  const Seconds phase = phase_of(*this, time);
  return time + (phase < length ? length : period) - phase;
}

std::vector<DutyCycle> stagger(std::span<const Demand> demands) {
  std::vector<DutyCycle> cycles(demands.size());
  std::vector<std::size_t> on_cpus;
  std::map<int, Instant> gpu_starts;
  Instant next_gpu_start;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    const auto& [share, gpu, since] = demands[i];
    if (share >= 1) {
      cycles[i].length = cycles[i].period;
    } else if (share < kLeastSmoothShare) {
      const Seconds delay = kLongPeriod / 2 + static_cast<double>(i % 90) * kShortestMoment;
      cycles[i] = {since + delay, std::max(share * kLongPeriod, kShortestMoment), kLongPeriod};
    } else if (gpu) {
      const auto [start, is_new] = gpu_starts.try_emplace(*gpu, next_gpu_start);
      cycles[i] = {start->second, share * kGpuPeriod, kGpuPeriod};
      if (is_new) next_gpu_start += cycles[i].length;
    } else {
      on_cpus.push_back(i);
    }
  }
  take_turns(demands, std::move(on_cpus), cycles);
  return cycles;
}

}  // namespace ebbwork::governor
