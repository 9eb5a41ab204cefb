#include "src/planner/race.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace ebbwork::planner {
namespace {

// A runner's time in each round that it took part in. All start with the first.
using Samples = std::vector<double>;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::vector<double> ratios(const Samples& runner, const Samples& other) {
  std::vector<double> result(std::min(runner.size(), other.size()));
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = runner[i] / other[i];
  return result;
}

std::size_t leader_of(const std::vector<std::size_t>& field, const std::vector<Samples>& samples) {
  std::size_t leader = field.front();
  for (const std::size_t runner : field) {
    if (median(ratios(samples[runner], samples[leader])) < 1) leader = runner;
  }
  return leader;
}

// The fewer the rounds, the wider the gap has to be. At first it goes by the runner's best showing,
// both within a round and over all, since noise only adds time and a lone sample may be far out.
// One that was cheap is never trusted alone, for a virtual machine counts a stall as CPU time.
bool clearly_loses(const Samples& runner, const Samples& leader, const RaceTerms& terms) {
  if (runner.size() == 1 && runner.front() < 5 * terms.sample.count()) return false;
  const auto rounds = static_cast<double>(runner.size());
  if (rounds > 4) return median(ratios(runner, leader)) > 1 + 0.4 / std::sqrt(rounds);
  const double gap = std::min(std::ranges::min(ratios(runner, leader)),
                              std::ranges::min(runner) / std::ranges::min(leader));
  return gap > 1 + 3 / (rounds * rounds);
}

struct Defeat {
  std::size_t loser;
  std::size_t leader;  // at that time
};

// Nothing for a runner that has failed.
std::vector<std::optional<Seconds>> times_of(const std::vector<Samples>& samples,
                                             std::size_t leader, std::span<const Defeat> defeats) {
  std::vector<std::optional<Seconds>> times(samples.size());
  for (std::size_t runner = 0; runner < samples.size(); ++runner) {
    if (samples[runner].empty()) continue;
    times[runner] =
        Seconds(median(samples[leader]) * median(ratios(samples[runner], samples[leader])));
  }
  // The rounds that a loser took part in may have been bad ones for the final leader. So its time
  // goes by the runner that beat it, from the last defeat to the first.
  for (std::size_t i = defeats.size(); i-- > 0;) {
    const Defeat defeat = defeats[i];
    if (const std::optional<Seconds> better = times[defeat.leader]) {
      times[defeat.loser] = *better * median(ratios(samples[defeat.loser], samples[defeat.leader]));
    }
  }
  return times;
}

}  // namespace

RaceResult race(std::size_t count, std::size_t sitting, const RaceTerms& terms,
                const std::function<std::optional<Seconds>(std::size_t)>& time) {
  std::vector<Samples> samples(count);
  std::vector<std::size_t> field(count);
  std::iota(field.begin(), field.end(), 0);
  std::vector<Defeat> defeats;
  Seconds spent{};
  for (int round = 0; round < terms.most_rounds && (round < 2 || spent < terms.budget); ++round) {
    for (const std::size_t runner : field) {
      const std::optional<Seconds> sample = time(runner);
      spent += std::max(terms.sample, sample.value_or(Seconds()));
      if (sample) samples[runner].push_back(sample->count());
      if (!sample) samples[runner].clear();
    }
    std::erase_if(field, [&](std::size_t runner) { return samples[runner].empty(); });
    if (field.empty()) break;
    const std::size_t leader = leader_of(field, samples);
    std::erase_if(field, [&](std::size_t runner) {
      const bool loses = clearly_loses(samples[runner], samples[leader], terms);
      if (loses) defeats.push_back({runner, leader});
      return loses;
    });
    if (field.size() == 1) break;
    // Nobody always runs after the same one.
    std::ranges::reverse(field);
  }

  // If all that were left have failed, those dropped before are still there.
  const bool all_failed = field.empty();
  for (std::size_t runner = 0; runner < count && all_failed; ++runner) {
    if (!samples[runner].empty()) field.push_back(runner);
  }
  if (field.empty()) return {std::vector<std::optional<Seconds>>(count), std::nullopt};
  const std::vector<std::optional<Seconds>> times =
      times_of(samples, leader_of(field, samples), defeats);
  const auto time_of = [&times](std::size_t runner) { return times[runner].value_or(Seconds()); };
  const std::size_t fastest = std::ranges::min(field, {}, time_of);
  const bool stays =
      std::ranges::count(field, sitting) > 0 && is_tie(time_of(sitting), time_of(fastest));
  return {times, stays ? sitting : fastest};
}

}  // namespace ebbwork::planner
