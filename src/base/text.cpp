#include "src/base/text.h"
#include "src/base/lists.h"

#include <utf8.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace ebbwork {
namespace {

std::string from_utf16(ByteView bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto first = std::to_integer<int>(bytes[at]);
    const auto second = std::to_integer<int>(bytes[at + 1]);
    units += static_cast<char16_t>(big_endian ? (first << 8) | second : (second << 8) | first);
  }
  // After the first half of a surrogate pair, utfcpp reads on without looking for the end.
  if (!units.empty() && (units.back() & 0xfc00) == 0xd800) units.back() = u'\ufffd';
  std::string text;
  utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  return text;
}

}  // namespace

std::string decode_text(ByteView bytes) {
  const std::string_view text = text_of(bytes);
  if (text.starts_with("\xff\xfe")) return from_utf16(bytes.subspan(2), false);
  if (text.starts_with("\xfe\xff")) return from_utf16(bytes.subspan(2), true);
  return std::string(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

std::string valid_utf8(std::string_view text) {
  return utf8::replace_invalid(text);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  result.append(text);
  return result;
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result = replace_all(text, "\r\n", "\n");
  std::ranges::replace(result, '\r', '\n');
  return result;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  // The text's own searches call a function for each character, and /proc is read with this often.
  std::bitset<256> table;
  for (const unsigned char c : separators) table.set(c);
  const auto separates = [&table](unsigned char c) { return table[c]; };
  for (std::string_view::iterator begin{}, end = text.begin();
       (begin = std::find_if_not(end, text.end(), separates)) != text.end();) {
    end = std::find_if(begin, text.end(), separates);
    pieces.emplace_back(begin, end);
  }
  return pieces;
}

bool is_among(std::string_view word, std::string_view list) {
  return contains(split(list, " "), word);
}

std::string_view word_after(std::string_view label, std::string_view text,
                            std::string_view separators) {
  const std::vector<std::string_view> words = split(text, separators);
  const auto found = std::ranges::find(words, label);
  return words.end() - found > 1 ? found[1] : "";
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string one_of(std::span<const std::string_view> names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 < names.size() ? ", " : " or ";
    text += names[i];
  }
  return text;
}

std::string one_of(const std::vector<std::string>& names) {
  return one_of(std::vector<std::string_view>(names.begin(), names.end()));
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, '?');
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::size_t length = std::min(text.size(), kLongest);
  // Do not cut a character in two. In UTF-8, it has up to three bytes after its first.
  while (length < text.size() && length > kLongest - 3 && (text[length] & 0xc0) == 0x80) --length;
  return '"' + printable(text.substr(0, length)) + (text.size() > length ? "...\"" : "\"");
}

}  // namespace ebbwork
