#include "ebbwork/multibeam/result/validator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ebbwork::multibeam {
namespace {

double relative_error(double a, double b) {
  return a == b ? 0 : std::abs(a - b) / std::max(std::abs(a), std::abs(b));
}

bool agree(const Signal& a, const Signal& b) {
  if (a.kind != b.kind || a.best != b.best) return false;
  return std::ranges::all_of(fields_of(a.kind), [&](const Field& field) {
    if (!field.compared()) return true;
    const double x = a.*field.value;
    const double y = b.*field.value;
    const bool relative = field.tolerance.rule == Tolerance::Rule::kRelative;
    return (relative ? relative_error(x, y) : std::abs(x - y)) <= field.tolerance.limit;
  });
}

// A largest matching, by augmenting paths. The closest signals choose first and take their closest
// free partner, so that a missing signal does not push the blame onto its neighbour.
class Matching {
public:
  Matching(std::span<const Signal> expected, std::span<const Signal> actual)
      : options_(expected.size()), owners_(actual.size()) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (std::size_t j = 0; j < actual.size(); ++j) {
        if (!agree(expected[i], actual[j])) continue;
        options_[i].emplace_back(relative_error(expected[i].peak_power, actual[j].peak_power), j);
      }
      std::ranges::sort(options_[i]);
    }
    std::vector<std::size_t> order(expected.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [this](auto a, auto b) { return options_[a] < options_[b]; });
    for (const std::size_t i : order) {
      std::vector<bool> tried(actual.size());
      place(i, tried);
    }
  }

  // For each actual signal, the expected one that it matches.
  [[nodiscard]] const std::vector<std::optional<std::size_t>>& owners() const { return owners_; }

private:
  bool place(std::size_t signal, std::vector<bool>& tried) {
    for (const bool may_displace : {false, true}) {
      for (const auto& [error, partner] : options_[signal]) {
        std::optional<std::size_t>& owner = owners_[partner];
        if (tried[partner] || (owner && !may_displace)) continue;
        tried[partner] = true;
        if (owner && !place(*owner, tried)) continue;
        owner = signal;
        return true;
      }
    }
    return false;
  }

  std::vector<std::vector<std::pair<double, std::size_t>>> options_;  // (power error, partner)
  std::vector<std::optional<std::size_t>> owners_;
};

}  // namespace

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::kDifferent) return "different";
  return verdict == Verdict::kStronglySimilar ? "strongly similar" : "weakly similar";
}

Comparison compare_results(std::span<const Signal> expected, std::span<const Signal> actual) {
  const Matching matching(expected, actual);
  Comparison result;
  std::vector<bool> found(expected.size());
  for (std::size_t j = 0; j < actual.size(); ++j) {
    if (const std::optional<std::size_t> i = matching.owners()[j]) {
      found[*i] = true;
      result.worst_power_error = std::max(
          result.worst_power_error, relative_error(expected[*i].peak_power, actual[j].peak_power));
    } else {
      result.unexpected.push_back(actual[j]);
    }
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    (found[i] ? result.matched : result.missing).push_back(expected[i]);
  }

  const std::size_t pairs = result.matched.size();
  const std::size_t most = std::max(expected.size(), actual.size());
  if (pairs > 0 && 2 * pairs >= most) {
    result.verdict = pairs == most ? Verdict::kStronglySimilar : Verdict::kWeaklySimilar;
  }
  return result;
}

}  // namespace ebbwork::multibeam
