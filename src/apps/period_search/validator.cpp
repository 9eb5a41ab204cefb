#include "src/apps/period_search/validator.h"

#include <algorithm>
#include <cmath>

#include "src/apps/period_search/result.h"

namespace ebbwork::period_search {
namespace {

// The project's own rule. It lets a period or an rms be wrong by half, and lets infinities pass.
bool matches_loosely(const Solution& expected, const Solution& actual) {
  const auto differs = [](double a, double b, double limit) {
    return std::abs(a - b) > 2 * limit * std::abs(a + b);
  };
  return !differs(expected.period_h, actual.period_h, 0.1) &&
         !differs(expected.rms, actual.rms, 0.1) &&
         !differs(expected.chi_square, actual.chi_square, 0.5);
}

// Whether two fits ended at the same place. The limits admit a change of the last printed digit.
bool is_close(const Solution& expected, const Solution& actual) {
  constexpr double kCyclesPerHour = 2e-8;
  const auto within = [&](double Solution::* field, double limit) {
    return std::abs(expected.*field - actual.*field) <= limit;
  };
  return expected == actual ||
         (within(&Solution::period_h, kCyclesPerHour * (expected.period_h * expected.period_h)) &&
          within(&Solution::rms, 1e-4 * expected.rms + 1.5e-6) &&
          within(&Solution::chi_square, 1e-4 * expected.chi_square + 1.5e-6) &&
          within(&Solution::dark_percent, 0.15) && within(&Solution::longitude_degrees, 1) &&
          within(&Solution::latitude_degrees, 1));
}

// Now and then a fit amplifies rounding until it ends somewhere else.
std::size_t allowed_strays(std::size_t lines) {
  if (lines < 3) return 0;
  return lines < 8 ? 1 : 2 + lines / 10;
}

bool ends_in_space(const sdk::Input& result) {
  return trim(text_of(result.bytes).substr(result.bytes.size() - 1)).empty();
}

bool has_projects_layout(const sdk::Input& result, const std::vector<Solution>& solutions) {
  std::string text;
  for (const Solution& solution : solutions) text += format_line(solution);
  const std::string_view saved = text_of(result.bytes);
  const bool lone_returns = std::ranges::count(saved, '\n') != std::ssize(solutions);
  return !lone_returns && with_unix_line_ends(saved) == text;
}

sdk::Verdict judge_lines(const std::vector<Solution>& expected, const std::vector<Solution>& actual,
                         bool laid_out) {
  constexpr std::size_t kStraysShown = 10;
  sdk::Verdict verdict;
  std::size_t identical = 0;
  std::size_t strays = 0;
  bool valid = true;
  bool far = false;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    identical += expected[i] == actual[i] ? 1 : 0;
    valid &= matches_loosely(expected[i], actual[i]);
    far |= std::abs(expected[i].rms - actual[i].rms) > 0.1 * expected[i].rms;
    if (is_close(expected[i], actual[i]) || ++strays > kStraysShown) continue;
    verdict.remarks.push_back(fmt::format("line {}: expected {}, found {}", i + 1,
                                          trim(format_line(expected[i])),
                                          trim(format_line(actual[i]))));
  }
  const std::size_t allowed = allowed_strays(expected.size());
  verdict.remarks.push_back(fmt::format("{} lines, {} identical, {} stray ({} allowed)",
                                        expected.size(), identical, strays, allowed));
  if (!valid) return {"different", false, verdict.remarks};
  verdict.passes = true;
  const auto require = [&verdict](bool holds, const char* otherwise) {
    if (!holds) verdict.remarks.emplace_back(otherwise);
    verdict.passes &= holds;
  };
  require(laid_out, "the layout is not the project's");
  require(expected.front().dark_percent == actual.front().dark_percent,
          "the convexity weight differs");
  require(strays <= allowed, "too many lines stray");
  require(!far, "a line strays too far");
  verdict.name = verdict.passes ? "faithful" : "valid";
  return verdict;
}

}  // namespace

sdk::Verdict judge_result(const sdk::Input& expected, const sdk::Input& actual) {
  const std::vector<Solution> wanted = parse_result(expected);
  std::vector<Solution> found;
  try {
    found = parse_result(actual);
  } catch (const InputError& error) {
    return {"invalid", false, {error.what()}};
  }
  // We read a result as an editor may have saved it. The project does not.
  if (std::ranges::any_of(text_of(actual.bytes),
                          [](unsigned char c) { return c == '#' || c > 127; })) {
    return {"invalid", false, {actual.name + ": it has a comment or a byte order mark"}};
  }
  if (found.size() != wanted.size()) {
    return {"different",
            false,
            {fmt::format("expected {} lines, found {}", wanted.size(), found.size())}};
  }
  // After a final newline, the project's validator counts the last line twice.
  if (ends_in_space(expected) != ends_in_space(actual)) {
    return {"different", false, {"only one of the results ends in a newline"}};
  }
  return judge_lines(wanted, found, has_projects_layout(actual, found));
}

}  // namespace ebbwork::period_search
