// Messages that tell a volunteer what is wrong with a rule file, and where.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/base/error.h"

namespace ebbwork::rules {

struct Source {
  std::string name;
  std::string text;  // UTF-8, with Unix line ends
};

struct Span {
  std::size_t begin = 0;  // in bytes
  std::size_t end = 0;
  std::uint32_t line = 1;
  std::uint32_t column = 1;  // in characters
};

struct SourceDiagnostic {
  std::string place;  // "file:line:column"
  std::string cause;
  std::string picture;  // the line, and a caret under it

  SourceDiagnostic(const Source& source, const Span& span, std::string why);
};

// Returns "file:line:column: cause" for each.
std::vector<std::string> headlines_of(std::span<const SourceDiagnostic> diagnostics);

class RuleError : public InputError {
public:
  explicit RuleError(const SourceDiagnostic& diagnostic)
      : InputError(diagnostic.place, diagnostic.cause), picture_(diagnostic.picture) {}

  [[nodiscard]] const std::string& picture() const { return picture_; }

private:
  std::string picture_;
};

// The name that `word` is most likely a misspelling of, if any. The case of letters is ignored.
std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> names);

// Returns "; did you mean X?" if one of the names is close, and `otherwise` if none is.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> names,
                         std::string_view otherwise = "");

// Like did_you_mean(), but it falls back on the name that starts most like `word`, so that cpuTemp
// leads to cpuTemperature. That guess is too loose for a word that could be right as it is.
// `names` must not be empty.
std::string hint_for_unknown(std::string_view word, std::span<const std::string_view> names);

// Whether the byte is part of a UTF-8 character, and not its first.
inline bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

// The first offset from `at` on that is not in the middle of a UTF-8 character.
inline std::size_t start_of_character(std::string_view text, std::size_t at) {
  while (at < text.size() && continues_character(text[at])) ++at;
  return at;
}

}  // namespace ebbwork::rules
