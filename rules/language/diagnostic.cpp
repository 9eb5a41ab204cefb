#include "rules/language/diagnostic.h"

#include <algorithm>
#include <array>
#include <utility>

#include "src/base/lists.h"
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

// Whether that many insertions, deletions, changes or swaps of neighbours can turn `a` into `b`.
bool within_edits(std::string_view a, std::string_view b, std::size_t edits) {
  const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a, b);
  a = {rest_of_a, a.end()};
  b = {rest_of_b, b.end()};
  if (a.empty() || b.empty()) return a.size() + b.size() <= edits;
  const bool swapped = a.substr(1).starts_with(b[0]) && b.substr(1).starts_with(a[0]);
  return edits > 0 &&
         (within_edits(a.substr(1), b, edits - 1) || within_edits(a, b.substr(1), edits - 1) ||
          within_edits(a.substr(1), b.substr(1), edits - 1) ||
          (swapped && within_edits(a.substr(2), b.substr(2), edits - 1)));
}

}  // namespace

SourceDiagnostic::SourceDiagnostic(const Source& source, const Span& span, std::string why)
    : place(fmt::format("{}:{}:{}", printable(source.name), span.line, span.column)),
      cause(std::move(why)),
      picture(draw(source.text, span.begin)) {}

std::vector<std::string> headlines_of(std::span<const SourceDiagnostic> diagnostics) {
  return transformed(diagnostics,
                     [](const SourceDiagnostic& one) { return one.place + ": " + one.cause; });
}

std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> names) {
  const std::string key = to_lower(word);
  for (std::size_t edits = 0; edits <= std::min<std::size_t>(word.size() / 3, 3); ++edits) {
    for (const std::string_view name : names) {
      if (within_edits(key, to_lower(name), edits)) return name;
    }
  }
  return std::nullopt;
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
    if (is_among(to_lower(word), words) && contains(names, meant)) name = meant;
  }
  return name ? fmt::format("; did you mean {}?", *name) : std::string(otherwise);
}

std::string hint_for_unknown(std::string_view word, std::span<const std::string_view> names) {
  const auto shared_letters = [key = to_lower(word)](std::string_view name) {
    return std::ranges::mismatch(key, to_lower(name)).in1 - key.begin();
  };
  const std::string_view best = std::ranges::max(names, {}, shared_letters);
  return did_you_mean(word, names,
                      shared_letters(best) > 3 ? fmt::format("; did you mean {}?", best) : "");
}

}  // namespace ebbwork::rules
