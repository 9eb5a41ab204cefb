#include "rules/language/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <utility>

#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::rules {
namespace {

struct Unit {
  std::string_view spellings;  // in lower case, with spaces between
  Type type;
  double factor;
};

constexpr std::array kUnits = {
    Unit{"% c °c ° w rpm", Type::kNumber, 1},
    Unit{"ms", Type::kDuration, 1e-3},
    Unit{"s sec secs second seconds", Type::kDuration, 1},
    Unit{"m min mins minute minutes", Type::kDuration, 60},
    Unit{"h hr hrs hour hours", Type::kDuration, 3600},
    Unit{"d day days", Type::kDuration, kSecondsPerDay},
    Unit{"mb", Type::kSize, 1e6},
    Unit{"gb", Type::kSize, 1e9},
    Unit{"mib", Type::kSize, 0x1p20},
    Unit{"gib", Type::kSize, 0x1p30},
};

// French typography puts a space that does not break before a unit.
std::string_view after_spaces(std::string_view text) {
  constexpr auto kUnitSpaces = std::to_array<std::string_view>({" ", "\t", "\u00a0", "\u202f"});
  while (const std::size_t space = leading(text, kUnitSpaces).size()) text.remove_prefix(space);
  return text;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && is_digit(text.front());
}

// The percent sign or the letters at the start of `text`.
std::string_view suffix_at(std::string_view text) {
  if (text.starts_with('%')) return "%";
  std::size_t end = text.starts_with("°") ? std::string_view("°").size() : 0;
  while (end < text.size() && (is_letter(text[end]) || text[end] == '_')) ++end;
  return text.substr(0, end);
}

// The next four functions remove what they read from the front of `rest`.

double take_number(std::string_view& rest) {
  constexpr double kLargest = 1e15;
  double number = 0;
  const auto [stop, error] =
      std::from_chars(rest.begin(), rest.end(), number, std::chars_format::fixed);
  if (error != std::errc() || number > kLargest) throw Error("this number is out of range");
  // "1..5" is a range, not "1." and ".5".
  rest.remove_prefix(stop - rest.begin() - (stop[-1] == '.' ? 1 : 0));
  return number;
}

bool take_suffix(std::string_view& rest, std::string_view spellings) {
  const std::string_view suffix = suffix_at(after_spaces(rest));
  if (!is_among(to_lower(suffix), spellings)) return false;
  rest = after_spaces(rest).substr(suffix.size());
  return true;
}

// Returns null if no unit follows.
const Unit* take_unit(std::string_view& rest) {
  for (const Unit& unit : kUnits) {
    if (take_suffix(rest, unit.spellings)) return &unit;
  }
  if (suffix_at(rest).empty()) return nullptr;
  throw Error(
      fmt::format("{} is not a unit; there are %, C, W, rpm, ms, s, min, h, d, MB, GB, MiB and GiB",
                  excerpt(suffix_at(rest))));
}

// Reads what follows the hours, and returns the seconds since midnight.
double take_time_of_day(std::string_view& rest, double hours) {
  double minutes = 0;
  bool valid = hours == std::floor(hours);
  if (rest.starts_with(':')) {
    const std::string_view digits = rest = rest.substr(1);
    if (starts_with_digit(rest)) minutes = take_number(rest);
    valid &= digits.size() - rest.size() == 2 && minutes < 60 && !rest.starts_with(':');
  }
  if (const bool afternoon = take_suffix(rest, "pm"); afternoon || take_suffix(rest, "am")) {
    valid &= hours >= 1 && hours <= 12;
    hours = std::fmod(hours, 12) + (afternoon ? 12 : 0);
  }
  const double seconds = 3600 * hours + 60 * minutes;
  if (!valid || seconds > kSecondsPerDay) {
    throw Error("this is not a time of day; write one from 0:00 to 24:00, or such as 9:30pm");
  }
  return seconds;
}

std::string format_span(double seconds) {
  if (seconds < 60) return fmt::format("{:.3g}s", seconds);
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  const auto part = [](std::int64_t count, std::string_view unit) {
    return count > 0 ? fmt::format("{}{}", count, unit) : "";
  };
  return part(whole / 3600, "h") + part(whole / 60 % 60, "min") + part(whole % 60, "s");
}

std::chrono::year_month_day calendar_date(int date) {
  return std::chrono::year(date / kDateUnitsPerYear) / (date / 100 % 100) / (date % 100);
}

// Recognises a text such as 2027-07-01.
std::optional<Literal> date_literal(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, "-");
  if (text.size() > 10 || parts.size() != 3 || parts[0].size() != 4 ||
      !std::ranges::all_of(parts, is_whole_number))
    return std::nullopt;
  const auto part = [&parts](std::size_t i) { return std::stoi(std::string(parts[i])); };
  const std::optional<int> date = date_value(part(0), part(1), part(2));
  return date ? std::optional(Literal{Type::kDate, static_cast<double>(*date), text.size()})
              : std::nullopt;
}

}  // namespace

std::optional<int> date_value(int year, int month, int day) {
  const int date = kDateUnitsPerYear * year + 100 * month + day;
  return month <= 12 && day <= 31 && calendar_date(date).ok() ? std::optional(date) : std::nullopt;
}

int earlier_date(int date, int days) {
  const std::chrono::year_month_day then =
      std::chrono::sys_days(calendar_date(date)) - std::chrono::days(days);
  return kDateUnitsPerYear * int{then.year()} +
         static_cast<int>(100 * unsigned{then.month()} + unsigned{then.day()});
}

std::string_view leading(std::string_view text, std::span<const std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (text.starts_with(prefix)) return prefix;
  }
  return "";
}

Literal scan_literal(std::string_view text) {
  std::string_view rest = text;
  Literal literal{Type::kNumber, take_number(rest)};
  if (rest.starts_with(':') || is_among(to_lower(suffix_at(after_spaces(rest))), "am pm")) {
    literal = {Type::kTime, take_time_of_day(rest, literal.value)};
  } else if (const Unit* const unit = take_unit(rest)) {
    literal = {unit->type, literal.value * unit->factor};
  }
  while (literal.type == Type::kDuration && starts_with_digit(after_spaces(rest))) {
    rest = after_spaces(rest);
    const double more = take_number(rest);
    const Unit* const unit = take_unit(rest);
    if (unit == nullptr || unit->type != Type::kDuration) {
      throw Error("each part of a duration needs a unit, as in 1h30min");
    }
    literal.value += more * unit->factor;
  }
  literal.length = text.size() - rest.size();
  return literal;
}

std::optional<Literal> word_literal(std::string_view word) {
  const std::string key = to_lower(word);
  if (key == "true" || key == "false") {
    return Literal{Type::kTruth, truth(key == "true"), word.size()};
  }
  for (std::size_t day = 0; day < kDayNames.size() && key.size() >= 3; ++day) {
    if (kDayNames[day].starts_with(key)) {
      return Literal{Type::kDay, static_cast<double>(day), word.size()};
    }
  }
  return std::nullopt;
}

double parse_value(std::string_view text, Type type, std::string_view what) {
  std::optional<Literal> literal = word_literal(text);
  try {
    if (starts_with_digit(text))
      literal = type == Type::kDate ? date_literal(text) : scan_literal(text);
  } catch (const Error& error) {
    throw InputError("", fmt::format("{} is {}: {}", what, excerpt(text), error.what()));
  }
  if (!literal || literal->type != type || literal->length != text.size()) {
    throw InputError("", fmt::format("{} is {}, expected {}", what, excerpt(text), describe(type)));
  }
  return literal->value;
}

std::string format_value(double value, Type type) {
  switch (type) {
    case Type::kTruth:
      return value != 0 ? "true" : "false";
    case Type::kDuration:
      return format_span(value);
    case Type::kSize:
      return value < 1e7 ? fmt::format("{:.3g}MB", value / 1e6)
                         : fmt::format("{:.2f}GB", value / 1e9);
    case Type::kTime:
      return fmt::format("{}:{:02}", std::floor(value / 3600), static_cast<int>(value / 60) % 60);
    case Type::kDay:
      return std::string(kDayNames[static_cast<std::size_t>(value)]);
    case Type::kDate: {
      const int date = static_cast<int>(value);
      return fmt::format("{}-{:02}-{:02}", date / kDateUnitsPerYear, date / 100 % 100, date % 100);
    }
    default:
      return fmt::format("{:g}", std::round(100 * value) / 100);
  }
}

std::string_view describe(Type type) {
  constexpr std::array<std::string_view, 8> kDescriptions = {"a number",
                                                             "a condition (true or false)",
                                                             "a duration (such as 30s or 5min)",
                                                             "a size (such as 500MB or 2GB)",
                                                             "a time of day (such as 22:30)",
                                                             "a day (such as monday)",
                                                             "a name in quotes",
                                                             "a date (such as 2027-07-01)"};
  return kDescriptions[static_cast<std::size_t>(type)];
}

}  // namespace ebbwork::rules
