#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/base/bytes.h"

namespace ebbwork {

// Returns a file's text as UTF-8 without a byte order mark. The file may be UTF-8, or UTF-16 with
// such a mark.
std::string decode_text(ByteView bytes);

// Puts U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

// `from` must not be empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Turns CRLF and lone CR into LF.
std::string with_unix_line_ends(std::string_view text);

// Changes ASCII letters only, so every offset stays valid.
std::string to_lower(std::string_view text);

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// Whether it has one or more digits, and nothing else.
bool is_whole_number(std::string_view text);

inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// The pieces between runs of `separators`; none is empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Whether `word` is one of those in `list`, which has a space between each and the next.
bool is_among(std::string_view word, std::string_view list);

std::string_view trim(std::string_view text);

// The word that follows `label` in a text, as a flag's value does. It is empty if there is none.
std::string_view word_after(std::string_view label, std::string_view text,
                            std::string_view separators);

// The finite number that `text` is, apart from surrounding space, in any locale.
std::optional<double> parse_number(std::string_view text);

// "a, b or c"
std::string one_of(std::span<const std::string_view> names);
std::string one_of(const std::vector<std::string>& names);

// Turns control characters into '?', so that a name cannot break a line or steer a terminal.
std::string printable(std::string_view text);

// A short, printable piece of a user's text in quotes, for an error message.
std::string excerpt(std::string_view text);

}  // namespace ebbwork
