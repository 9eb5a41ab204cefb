#include "src/apps/period_search/result.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "src/apps/period_search/lines.h"

namespace ebbwork::period_search {
namespace {

constexpr std::size_t kFields = 6;

// Unlike parse_number(), it takes "inf" and "nan", which a wild fit can leave in a result.
std::optional<double> parse_field(std::string_view word) {
  double value = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  return error == std::errc() && stop == word.end() ? value : parse_number(word);
}

}  // namespace

std::string format_line(const Solution& solution) {
  return fmt::format("{:.8f}  {:.6f}  {:.6f} {:4.1f} {:4.0f} {:4.0f}\n", solution.period_h,
                     solution.rms, solution.chi_square, solution.dark_percent,
                     std::round(solution.longitude_degrees), std::round(solution.latitude_degrees));
}

std::vector<Solution> parse_result(const sdk::Input& result) {
  NumberLines lines(result.name, result.bytes);
  std::vector<Solution> solutions;
  std::vector<double> group;
  while (lines.advance()) {
    for (const std::string_view word : lines.words()) {
      const std::optional<double> value = parse_field(word);
      if (!value || (group.size() < 3 && std::isnan(*value))) {
        lines.refuse(fmt::format("expected a number, found {}", excerpt(word)));
      }
      group.push_back(*value);
      if (group.size() < kFields) continue;
      solutions.push_back({group[0], group[1], group[2], group[3], group[4], group[5]});
      group.clear();
    }
  }
  if (!group.empty()) {
    lines.refuse(
        fmt::format("the last trial period has {} of its {} numbers", group.size(), kFields));
  }
  if (solutions.empty()) throw InputError(result.name, "it has no trial periods");
  return solutions;
}

bool looks_like_result(ByteView start) {
  NumberLines lines("", start);
  const auto is_field = [](std::string_view word) { return parse_field(word).has_value(); };
  return lines.advance() && lines.words().size() == kFields &&
         std::ranges::all_of(lines.words(), is_field);
}

}  // namespace ebbwork::period_search
