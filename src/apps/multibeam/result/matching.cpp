#include "src/apps/multibeam/result/matching.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ebbwork::multibeam {
namespace {

// A signal of either result.
struct Entry {
  const Signal* signal;
  bool expected;
  std::size_t index;  // in its result
};

using Cluster = std::span<Entry>;

bool agree_in(const Field& field, const Signal& a, const Signal& b) {
  if (!field.compared()) return true;
  const double x = a.*field.value;
  const double y = b.*field.value;
  const bool relative = field.tolerance.rule == Tolerance::Rule::kRelative;
  return (relative ? relative_error(x, y) : std::abs(x - y)) <= field.tolerance.limit;
}

// The two signals must be of the same type.
bool agree(const Signal& a, const Signal& b) {
  return std::ranges::all_of(fields_of(a.kind),
                             [&](const Field& field) { return agree_in(field, a, b); });
}

// Sorts each cluster by the field, and cuts it at every gap that no pair could span.
std::vector<Cluster> split_by(const Field& field, const std::vector<Cluster>& clusters) {
  std::vector<Cluster> parts;
  for (const Cluster cluster : clusters) {
    std::ranges::stable_sort(cluster, {},
                             [&](const Entry& one) { return one.signal->*field.value; });
    for (std::size_t begin = 0, end = 1; begin < cluster.size(); ++end) {
      if (end < cluster.size() && agree_in(field, *cluster[end - 1].signal, *cluster[end].signal)) {
        continue;
      }
      parts.push_back(cluster.subspan(begin, end - begin));
      begin = end;
    }
  }
  return parts;
}

// Finds a largest matching within a cluster, by augmenting paths. The closest signals choose first
// and take their closest free partner, so that a missing signal does not leave its neighbour
// unmatched in its place.
class ClusterMatching {
public:
  ClusterMatching(std::span<const Signal> expected, std::span<const Signal> actual,
                  Partners& partners)
      : expected_(expected), actual_(actual), partners_(partners) {}

  void match(Cluster cluster) {
    ByPower all;
    for (const Entry& one : cluster) {
      if (!one.expected) all.emplace(one.signal->peak_power, one.index);
    }
    std::set<std::pair<double, std::size_t>> order;  // (least power error, expected signal)
    for (const Entry& one : cluster) {
      const auto partner = one.expected ? closest(*one.signal, all) : all.end();
      if (partner == all.end()) continue;
      order.emplace(relative_error(one.signal->peak_power, partner->first), one.index);
    }
    free_ = all;
    std::vector<std::size_t> left_over;
    for (const auto& [error, signal] : order) {
      if (!take_free_partner(signal)) left_over.push_back(signal);
    }
    // What a failed search has tried leads to no free partner, until the matching changes.
    ByPower untried = all;
    for (const std::size_t signal : left_over) {
      if (!free_.empty() && displace(signal, untried)) untried = all;
    }
  }

private:
  using ByPower = std::multimap<double, std::size_t>;  // of actual signals

  // Of the candidates that agree with the signal, this finds the nearest in power.
  ByPower::iterator closest(const Signal& signal, ByPower& candidates) const {
    const double power = signal.peak_power;
    const auto agrees = [&](const auto& one) { return agree(signal, actual_[one.second]); };
    const auto middle = candidates.lower_bound(power);
    const auto above = std::find_if(middle, candidates.end(), agrees);
    const auto below = std::find_if(std::reverse_iterator(middle), candidates.rend(), agrees);
    const bool above_is_nearer =
        below == candidates.rend() ||
        (above != candidates.end() &&
         relative_error(power, above->first) <= relative_error(power, below->first));
    return above_is_nearer ? above : std::prev(below.base());
  }

  bool take_free_partner(std::size_t signal) {
    const auto partner = closest(expected_[signal], free_);
    if (partner == free_.end()) return false;
    partners_[partner->second] = signal;
    free_.erase(partner);
    return true;
  }

  // For a signal that has no free partner: takes one whose owner can find another.
  bool displace(std::size_t signal, ByPower& untried) {
    for (ByPower::iterator next; (next = closest(expected_[signal], untried)) != untried.end();) {
      std::optional<std::size_t>& owner = partners_[next->second];
      untried.erase(next);
      if (!owner || !(take_free_partner(*owner) || displace(*owner, untried))) continue;
      owner = signal;
      return true;
    }
    return false;
  }

  std::span<const Signal> expected_;
  std::span<const Signal> actual_;
  Partners& partners_;
  ByPower free_;
};

}  // namespace

double relative_error(double a, double b) {
  return a == b ? 0 : std::abs(a - b) / std::max(std::abs(a), std::abs(b));
}

Partners match_signals(std::span<const Signal> expected, std::span<const Signal> actual) {
  std::map<std::pair<Kind, bool>, std::vector<Entry>> by_type;
  for (const bool is_expected : {true, false}) {
    for (std::size_t index = 0; const Signal& signal : is_expected ? expected : actual) {
      by_type[{signal.kind, signal.best}].push_back({&signal, is_expected, index++});
    }
  }
  Partners partners(actual.size());
  ClusterMatching matching(expected, actual, partners);
  for (auto& [type, entries] : by_type) {
    std::vector<Cluster> clusters = {entries};
    for (const Field& field : fields_of(type.first)) {
      if (field.compared()) clusters = split_by(field, clusters);
    }
    for (const Cluster cluster : clusters) matching.match(cluster);
  }
  return partners;
}

}  // namespace ebbwork::multibeam
