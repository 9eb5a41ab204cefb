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
  std::string_view text;  // as written, but without any quotes
  std::string key;        // a word in lower case, or a symbol in ASCII
  Span span;
  Literal literal = {};
  bool starts_line = false;
};

// What the parser expects next. A bare name, such as gnome-shell or 7z, may have characters that
// are otherwise operators or the start of a number.
enum class Expect : std::uint8_t { kCode, kName };

// Reads the tokens of one file, with one token of lookahead.
class Lexer {
public:
  // `source` must outlive the lexer and its tokens.
  explicit Lexer(const Source& source);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(std::string_view key) const { return token_.key == key; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }

  // These consume the current token. `next` says how to read the one after it.
  Token take(Expect next = Expect::kCode);
  bool accept(std::string_view key, Expect next = Expect::kCode);
  void require(std::string_view key, Expect next = Expect::kCode);
  // Takes a word or a quoted text, or fails with `what` as the thing expected.
  Token take_name(std::string_view what, Expect next = Expect::kCode);

  // The span from `start` to the end of the last token taken.
  [[nodiscard]] Span since(const Span& start) const;
  [[nodiscard]] bool ends_in_percent(const Span& span) const {
    return source_.text[span.end - 1] == '%';
  }
  [[nodiscard]] Origin origin_of(const Span& span) const;

  // These throw RuleError. All but the first are about the current token.
  [[noreturn]] void fail(const Span& span, std::string cause) const;
  [[noreturn]] void fail_here(std::string cause) const { fail(token_.span, std::move(cause)); }
  [[noreturn]] void fail_expecting(std::string_view what) const;
  // Throws only if the last token taken is the first part of a number with a comma, as in 1,5.
  void fail_at_decimal_comma() const;

private:
  [[nodiscard]] std::string_view rest() const {
    return std::string_view(source_.text).substr(here_.begin);
  }
  void skip(std::size_t bytes);
  void skip_space_and_comments();
  void scan(Expect expect);

  const Source& source_;
  Span here_;
  Span last_;
  Token token_;
};

}  // namespace ebbwork::rules
