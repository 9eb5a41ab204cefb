#include "src/planner/race.h"
#include "src/base/lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace ebbwork::planner {
namespace {

// A candidate's time in each round that it took part in. All start with the first.
using Samples = std::vector<double>;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::vector<double> ratios(const Samples& candidate, const Samples& other) {
  std::vector<double> result(std::min(candidate.size(), other.size()));
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = candidate[i] / other[i];
  return result;
}

std::size_t leader_of(const std::vector<std::size_t>& remaining,
                      const std::vector<Samples>& samples) {
  std::size_t leader = remaining.front();
  for (const std::size_t candidate : remaining) {
    if (median(ratios(samples[candidate], samples[leader])) < 1) leader = candidate;
  }
  return leader;
}

// The fewer rounds there have been, the wider the gap has to be. In the first four it goes by the
// candidate's best sample, because noise only adds time. A single short sample is never enough,
// because a virtual machine counts a stall as CPU time.
bool clearly_loses(const Samples& candidate, const Samples& leader, const RaceTerms& terms) {
  if (candidate.size() == 1 && candidate.front() < 5 * terms.sample.count()) return false;
  const auto rounds = static_cast<double>(candidate.size());
  if (rounds > 4) return median(ratios(candidate, leader)) > 1 + 0.4 / std::sqrt(rounds);
  const double gap = std::min(std::ranges::min(ratios(candidate, leader)),
                              std::ranges::min(candidate) / std::ranges::min(leader));
  return gap > 1 + 3 / (rounds * rounds);
}

struct Defeat {
  std::size_t loser;
  std::size_t leader;  // at that time
};

std::vector<Seconds> times_of(const std::vector<Samples>& samples, std::size_t leader,
                              std::span<const Defeat> defeats) {
  std::vector<Seconds> times(samples.size());
  for (std::size_t candidate = 0; candidate < samples.size(); ++candidate) {
    times[candidate] =
        Seconds(median(samples[leader]) * median(ratios(samples[candidate], samples[leader])));
  }
  // The final leader may have been unusually slow in the rounds that a loser took part in. So a
  // loser's time is derived from that of the candidate that beat it, starting with the last defeat.
  for (std::size_t i = defeats.size(); i-- > 0;) {
    const Defeat defeat = defeats[i];
    times[defeat.loser] =
        times[defeat.leader] * median(ratios(samples[defeat.loser], samples[defeat.leader]));
  }
  return times;
}

}  // namespace

RaceResult race(std::size_t count, std::size_t incumbent, const RaceTerms& terms,
                const std::function<Seconds(std::size_t)>& time) {
  std::vector<Samples> samples(count);
  std::vector<std::size_t> remaining(count);
  std::iota(remaining.begin(), remaining.end(), 0);
  std::vector<Defeat> defeats;
  Seconds spent{};
  for (int round = 0; round < terms.most_rounds && (round < 2 || spent < terms.budget); ++round) {
    for (const std::size_t candidate : remaining) {
      const Seconds sample = time(candidate);
      spent += std::max(terms.sample, sample);
      samples[candidate].push_back(sample.count());
    }

    const std::size_t leader = leader_of(remaining, samples);
    std::erase_if(remaining, [&](std::size_t candidate) {
      const bool loses = clearly_loses(samples[candidate], samples[leader], terms);
      if (loses) defeats.push_back({candidate, leader});
      return loses;
    });
    if (remaining.size() == 1) break;
    // The order alternates, so that no candidate always runs after the same one.
    std::ranges::reverse(remaining);
  }

  const std::vector<Seconds> times = times_of(samples, leader_of(remaining, samples), defeats);
  const std::size_t fastest =
      std::ranges::min(remaining, {}, [&times](std::size_t candidate) { return times[candidate]; });
  const bool stays =
      contains(remaining, incumbent) && times[fastest] > (1 - kWinningMargin) * times[incumbent];
  return {times, stays ? incumbent : fastest};
}

}  // namespace ebbwork::planner
