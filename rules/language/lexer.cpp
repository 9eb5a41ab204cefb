#include "rules/language/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "src/base/text.h"

namespace ebbwork::rules {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

// Word processors and web pages bring their own spaces, quotes and dashes.
constexpr auto kSpaces = std::to_array<std::string_view>(
    {" ", "\t", "\n", "\f", "\v", "\u00a0", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff"});
constexpr auto kDoubleQuotes = std::to_array<std::string_view>({"\"", "“", "”", "„", "«", "»"});
constexpr auto kSingleQuotes = std::to_array<std::string_view>({"'", "‘", "’", "‚"});

// Each spelling of a symbol, with the symbol that it stands for.
constexpr auto kSymbols = std::to_array<Pair>(
    {{"==", "=="}, {"!=", "!="}, {"<>", "!="}, {"<=", "<="}, {">=", ">="}, {"≠", "!="},
     {"≤", "<="},  {"≥", ">="},  {"–", "-"},   {"—", "-"},   {"−", "-"},   {"=", "="},
     {"<", "<"},   {">", ">"},   {"+", "+"},   {"-", "-"},   {"*", "*"},   {"/", "/"},
     {"(", "("},   {")", ")"},   {",", ","},   {";", ";"}});

// Symbols of other languages, with a hint on what to write instead.
constexpr auto kForeignSymbols = std::to_array<Pair>({
    {"&", "write and"},
    {"|", "write or"},
    {"!", "write not"},
    {"..", "write a range with a dash, as in mon-fri"},
    {"{\\rtf", "this is rich text; save the file as plain text"},
    {"{", "a block is written if ... then ... endif"},
});

// The bytes of the first character, or 0 if `text` does not start with a UTF-8 character.
std::size_t character_length(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::countl_one<unsigned char>(text.front()));
  if (length == 0) return 1;
  const bool whole = length >= 2 && length <= std::min<std::size_t>(text.size(), 4);
  return whole && std::ranges::all_of(text.substr(1, length - 1), continues_character) ? length : 0;
}

// Letters from À to ǿ, and the alphabets from Greek on, count as letters, like those of ASCII.
std::size_t letter_length(std::string_view text) {
  if (is_letter(text.front()) || is_digit(text.front()) || text.front() == '_') return 1;
  const auto lead = static_cast<unsigned char>(text.front());
  return lead >= 0xc3 && lead != 0xe2 && leading(text, kSpaces).empty() ? character_length(text)
                                                                        : 0;
}

std::size_t word_length(std::string_view text, Expect expect) {
  const std::string_view extras = expect == Expect::kName ? ".-+*?@" : "";
  std::size_t end = 0;
  for (std::size_t length = 1; length > 0 && end < text.size(); end += length) {
    length = extras.find(text[end]) != std::string_view::npos ? 1 : letter_length(text.substr(end));
  }
  return end;
}

std::string describe_stray(std::string_view text) {
  const std::size_t length = character_length(text);
  if (length == 0) return "this is not UTF-8; save the file as UTF-8";
  if (printable(text.substr(0, 1)) == "?" && text.front() != '?') {
    return fmt::format("there is a control character here (code {})", int{text.front()});
  }
  return fmt::format("{} has no meaning here", excerpt(text.substr(0, length)));
}

// The functions below read the token at the start of `text`. They throw Error with the cause.

// There are no escapes, so that a Windows path can be pasted.
Token quoted_token(std::string_view text, std::span<const std::string_view> quotes) {
  const std::size_t begin = leading(text, quotes).size();
  for (std::size_t end = begin; end < text.size() && text[end] != '\n';
       end += character_length(text.substr(end))) {
    if (const std::string_view closing = leading(text.substr(end), quotes); !closing.empty()) {
      return {Token::Kind::kQuoted, text.substr(begin, end - begin), "", {0, end + closing.size()}};
    }
    if (character_length(text.substr(end)) == 0) throw Error(describe_stray(text.substr(end)));
  }
  throw Error("this quote is not closed on its line");
}

// The token's span is counted from the start of `text`.
Token first_token(std::string_view text, Expect expect) {
  if (text.empty()) return {};
  const bool numeric =
      is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]));
  if (numeric && expect == Expect::kCode) {
    const Literal literal = scan_literal(text);
    return {
        Token::Kind::kLiteral, text.substr(0, literal.length), "", {0, literal.length}, literal};
  }
  if (const std::string_view word = text.substr(0, word_length(text, expect)); !word.empty()) {
    return {Token::Kind::kWord, word, to_lower(word), {0, word.size()}};
  }
  if (!leading(text, kDoubleQuotes).empty()) return quoted_token(text, kDoubleQuotes);
  if (!leading(text, kSingleQuotes).empty()) return quoted_token(text, kSingleQuotes);
  for (const auto& [spelling, key] : kSymbols) {
    if (text.starts_with(spelling))
      return {Token::Kind::kSymbol, spelling, std::string(key), {0, spelling.size()}};
  }
  for (const auto& [spelling, hint] : kForeignSymbols) {
    if (text.starts_with(spelling)) throw Error(fmt::format("{}; {}", describe_stray(text), hint));
  }
  throw Error(describe_stray(text));
}

}  // namespace

Lexer::Lexer(const Source& source) : source_(source) {
  if (const std::size_t zero = source.text.find('\0'); zero != std::string::npos) {
    skip(zero);
    fail(here_,
         "there is a zero byte: this is not text, or is UTF-32, or UTF-16 without a byte order "
         "mark; save the file as UTF-8");
  }
  scan(Expect::kCode);
}

Token Lexer::take(Expect next) {
  Token taken = std::exchange(token_, {});
  last_ = taken.span;
  scan(next);
  return taken;
}

bool Lexer::accept(std::string_view key, Expect next) {
  if (!at(key)) return false;
  take(next);
  return true;
}

void Lexer::require(std::string_view key, Expect next) {
  if (accept(key, next)) return;
  if (at("=")) fail_here(fmt::format("expected \"{}\"; to compare, write ==", key));
  fail_expecting(fmt::format("\"{}\"", key));
}

Token Lexer::take_name(std::string_view what, Expect next) {
  if (!at(Token::Kind::kWord) && !at(Token::Kind::kQuoted)) fail_expecting(what);
  return take(next);
}

Span Lexer::since(const Span& start) const {
  return {start.begin, last_.end, start.line, start.column};
}

Origin Lexer::origin_of(const Span& span) const {
  constexpr std::size_t kLongest = 70;
  const std::string_view written =
      std::string_view(source_.text).substr(span.begin, span.end - span.begin);
  std::string text = fmt::to_string(fmt::join(split(written, " \t\n"), " "));
  if (const std::size_t end = start_of_character(text, kLongest); end < text.size())
    text = text.substr(0, end) + "...";
  return {source_.name, span.line, span.column, printable(text), ""};
}

void Lexer::fail(const Span& span, std::string cause) const {
  throw RuleError(SourceDiagnostic(source_, span, std::move(cause)));
}

void Lexer::fail_at_decimal_comma() const {
  const std::string& text = source_.text;
  if (at(",") && last_.end > 0 && token_.span.begin == last_.end && is_digit(text[last_.end - 1]) &&
      is_digit(text[token_.span.end])) {
    fail(token_.span, "a number has no comma in it; write 1.5 with a point, and 1500 as it is");
  }
}

void Lexer::fail_expecting(std::string_view what) const {
  fail_at_decimal_comma();
  if (token_.kind == Token::Kind::kEnd) {
    fail(last_, fmt::format("expected {} after this, but the file ends", what));
  }
  const std::string found = excerpt(token_.text);
  // What is missing from the end of a line is better shown there.
  if (token_.starts_line && last_.end > 0) {
    fail(last_, fmt::format("expected {} after this, but the next line has {}", what, found));
  }
  fail(token_.span, fmt::format("expected {}, found {}", what, found));
}

void Lexer::skip(std::size_t bytes) {
  for (const char c : rest().substr(0, bytes)) {
    if (c == '\n') ++here_.line;
    if (!continues_character(c)) here_.column = c == '\n' ? 1 : here_.column + 1;
    here_.end = ++here_.begin;
  }
}

void Lexer::skip_space_and_comments() {
  while (true) {
    if (rest().starts_with('#') || rest().starts_with("//")) {
      const std::string_view comment = rest().substr(0, rest().find('\n'));
      if (comment[0] == '/' && here_.line == last_.line && last_.end > 0 &&
          parse_number(comment.substr(2))) {
        fail(here_,
             "// starts a comment; to divide, write /, and for a comment that is a number, #");
      }
      skip(comment.size());
    } else if (rest().starts_with("/*")) {
      const std::size_t end = rest().find("*/", 2);
      if (end == std::string_view::npos) fail(here_, "this comment is never closed with */");
      skip(end + 2);
    } else if (const std::string_view space = leading(rest(), kSpaces); !space.empty()) {
      skip(space.size());
    } else {
      return;
    }
  }
}

void Lexer::scan(Expect expect) {
  skip_space_and_comments();
  try {
    token_ = first_token(rest(), expect);
  } catch (const Error& error) {
    fail(here_, error.what());
  }
  token_.span = {here_.begin, here_.begin + token_.span.end, here_.line, here_.column};
  token_.starts_line = here_.line > last_.line;
  skip(token_.span.end - token_.span.begin);
}

}  // namespace ebbwork::rules
