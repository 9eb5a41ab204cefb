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

// The fewer the rounds, the wider the gap has to be. At first it goes by the runner's best sample,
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

std::vector<Seconds> times_of(const std::vector<Samples>& samples,
                                             std::size_t leader, std::span<const Defeat> defeats) {
  std::vector<Seconds> times(samples.size());
  for (std::size_t runner = 0; runner < samples.size(); ++runner) {
    
    times[runner] =
        Seconds(median(samples[leader]) * median(ratios(samples[runner], samples[leader])));
  }
  // The rounds that a loser took part in may have been bad ones for the final leader. So its time
  // goes by the runner that beat it, from the last defeat to the first.
  for (std::size_t i = defeats.size(); i-- > 0;) {
    const Defeat defeat = defeats[i];
    times[defeat.loser] = times[defeat.leader] * median(ratios(samples[defeat.loser], samples[defeat.leader]));
  }
  return times;
}

}  // namespace

RaceResult race(std::size_t count, std::size_t holder, const RaceTerms& terms,
                const std::function<Seconds(std::size_t)>& time) {
  std::vector<Samples> samples(count);
  std::vector<std::size_t> field(count);
  std::iota(field.begin(), field.end(), 0);
  std::vector<Defeat> defeats;
  Seconds spent{};
  for (int round = 0; round < terms.most_rounds && (round < 2 || spent < terms.budget); ++round) {
    for (const std::size_t runner : field) {
      const Seconds sample = time(runner);
      spent += std::max(terms.sample, sample);
      samples[runner].push_back(sample.count());
    }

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

  const std::vector<Seconds> times = times_of(samples, leader_of(field, samples), defeats);
  const std::size_t fastest = std::ranges::min(field, {}, [&times](std::size_t runner) { return times[runner]; });
  const bool stays = std::ranges::count(field, holder) > 0 && times[fastest] > (1 - kWinningMargin) * times[holder];
  return {times, stays ? holder : fastest};
}

}  // namespace ebbwork::planner
