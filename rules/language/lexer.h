#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rules/language/diagnostic.h"
#include "rules/language/values.h"
#include "rules/limits.h"

namespace ebbwork::rules {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kWord, kLiteral, kQuoted, kSymbol };

  Kind kind = Kind::kEnd;
  Span span;
  bool starts_line = false;
  std::string_view text;  // as written, less any quotes
  std::string key;        // a word in lower case, or a symbol in ASCII
  Literal literal;
};

// What the parser expects next. A bare name may hold what is otherwise arithmetic: gnome-shell, 7z.
enum class Expect : std::uint8_t { kCode, kName };

// The tokens of one file, with one in view at a time.
class Lexer {
public:
  // `source` must outlive the lexer and its tokens.
  explicit Lexer(const Source& source);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(std::string_view key) const { return token_.key == key; }

  // These move on. `next` is about the token that then comes into view.
  Token take(Expect next = Expect::kCode);
  bool accept(std::string_view key, Expect next = Expect::kCode);
  void require(std::string_view key, Expect next = Expect::kCode);

  // From `start` to the end of the last token taken.
  [[nodiscard]] Span since(const Span& start) const;
  [[nodiscard]] bool ends_in_percent(const Span& span) const {
    return source_.text[span.end - 1] == '%';
  }
  [[nodiscard]] Origin origin_of(const Span& span) const;

  // These throw RuleError. The second is about the token in view.
  [[noreturn]] void fail(const Span& span, std::string cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;
  // Only if the last token taken is the first part of a number with a comma in it, as in 1,5.
  void fail_at_decimal_comma() const;

private:
  [[nodiscard]] std::string_view rest() const;
  void skip(std::size_t bytes);
  void skip_space_and_comments();
  void scan(Expect expect);
  std::size_t scan_quoted(std::span<const std::string_view> quotes);
  std::size_t scan_symbol();

  const Source& source_;
  Span here_;
  Span last_;
  Token token_;
};

}  // namespace ebbwork::rules
