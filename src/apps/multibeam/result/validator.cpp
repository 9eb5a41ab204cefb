#include "src/apps/multibeam/result/validator.h"

#include <algorithm>

#include "src/apps/multibeam/result/matching.h"

namespace ebbwork::multibeam {

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::kDifferent) return "different";
  return verdict == Verdict::kStronglySimilar ? "strongly similar" : "weakly similar";
}

Comparison compare_results(std::span<const Signal> expected, std::span<const Signal> actual) {
  const Partners partners = match_signals(expected, actual);
  Comparison result;
  std::vector<bool> found(expected.size());
  for (std::size_t j = 0; j < actual.size(); ++j) {
    if (const std::optional<std::size_t> i = partners[j]) {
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
  if (2 * pairs >= most) {
    result.verdict = pairs == most ? Verdict::kStronglySimilar : Verdict::kWeaklySimilar;
  }
  return result;
}

}  // namespace ebbwork::multibeam
