#include "rules/language/diagnostic.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "src/base/text.h"

namespace ebbwork::rules {
namespace {

// Shows the line around the offset `at`, with a caret under that place.
std::string draw(std::string_view text, std::size_t at) {
  // A whole file may stand on one line, so only about this many bytes are shown on each side.
  constexpr std::size_t kReach = 60;
  const std::size_t line_begin = text.substr(0, at).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find('\n', at), text.size());
  const std::size_t begin =
      std::min(at, start_of_character(text, std::max(line_begin, at - std::min(at, kReach))));
  const std::size_t end = std::min(line_end, start_of_character(text, at + kReach));

  std::string line =
      (begin > line_begin ? "..." : "") + std::string(text.substr(begin, at - begin));
  const std::string indent(line.size() - std::ranges::count_if(line, continues_character), ' ');
  line.append(text.substr(at, end - at)).append(end < line_end ? "..." : "");
  std::ranges::replace(line, '\t', ' ');
  return fmt::format("    {}\n    {}^\n", printable(line), indent);
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = edits[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      least = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                        edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        least = std::min(least, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

SourceDiagnostic::SourceDiagnostic(const Source& source, const Span& span, std::string why)
    : place(fmt::format("{}:{}:{}", printable(source.name), span.line, span.column)),
      cause(std::move(why)),
      picture(draw(source.text, span.begin)) {}

std::vector<std::string> headlines_of(std::span<const SourceDiagnostic> diagnostics) {
  std::vector<std::string> lines;
  for (const SourceDiagnostic& one : diagnostics) lines.push_back(one.place + ": " + one.cause);
  return lines;
}

std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> names) {
  constexpr std::size_t kLongestWord = 40;
  if (word.size() > kLongestWord) return std::nullopt;
  std::size_t too_many = 1 + std::min<std::size_t>(word.size() / 3, 3);
  std::optional<std::string_view> best;
  for (const std::string_view name : names) {
    if (name.size() >= word.size() + too_many || word.size() >= name.size() + too_many) continue;
    const std::size_t edits = edit_distance(to_lower(word), to_lower(name));
    if (edits < too_many) std::tie(best, too_many) = std::pair(name, edits);
  }
  return best;
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> names,
                         std::string_view otherwise) {
  // Words that people bring from other languages, which are too different to count as misspellings.
  constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"elif elsif", "elseif"},
       {"fi end", "endif"},
       {"threads cpus ncpus cores", "numthreads"},
       {"nice", "priority"},
       {"throttle", "setThrottle"},
       {"running", "isRunning"},
       {"temp temperature", "cpuTemperature"},
       {"load cpuusage", "cpuLoad"},
       {"gpuusage", "gpuLoad"},
       {"battery", "batteryCharge"},
       {"idle", "idleTime"}});
  std::optional<std::string_view> name = closest(word, names);
  for (const auto& [words, meant] : kSynonyms) {
    if (is_among(to_lower(word), words) && std::ranges::count(names, meant) > 0) name = meant;
  }
  return name ? fmt::format("; did you mean {}?", *name) : std::string(otherwise);
}

std::string hint_for_unknown(std::string_view word, std::span<const std::string_view> names) {
  const std::string key = to_lower(word);
  std::ptrdiff_t most_shared = 3;
  std::string hint;
  for (const std::string_view name : names) {
    const std::ptrdiff_t shared = std::ranges::mismatch(key, to_lower(name)).in1 - key.begin();
    if (shared <= most_shared) continue;
    most_shared = shared;
    hint = fmt::format("; did you mean {}?", name);
  }
  return did_you_mean(word, names, hint);
}

}  // namespace ebbwork::rules
