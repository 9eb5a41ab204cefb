#include "rules/language/values.h"

#include <algorithm>
#include <array>
#include <charconv>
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

const Unit* find_unit(std::string_view word) {
  const auto* const unit = std::ranges::find_if(
      kUnits, [word](const Unit& one) { return is_among(word, one.spellings); });
  return unit != kUnits.end() ? unit : nullptr;
}

// Reads the parts of one literal from the front of a text.
class LiteralScanner {
public:
  explicit LiteralScanner(std::string_view text) : text_(text) {}

  Literal scan() {
    const double number = take_number();
    if (at(':') || suffix().word == "am" || suffix().word == "pm") return time_of_day(number);
    const Unit* unit = take_unit();
    if (unit == nullptr) return {Type::kNumber, number, end_};
    Literal literal{unit->type, number * unit->factor, 0};
    while (literal.type == Type::kDuration && is_digit_at(after_spaces(end_))) {
      end_ = after_spaces(end_);
      const double more = take_number();
      unit = take_unit();
      if (unit == nullptr || unit->type != Type::kDuration) {
        throw Error("each part of a duration needs a unit, as in 1h30min");
      }
      literal.value += more * unit->factor;
    }
    literal.length = end_;
    return literal;
  }

private:
  struct Suffix {
    std::string word;
    bool adjacent;
    std::size_t end;
  };

  [[nodiscard]] bool at(char c) const { return text_.substr(end_).starts_with(c); }
  [[nodiscard]] bool is_digit_at(std::size_t place) const {
    return place < text_.size() && is_digit(text_[place]);
  }

  double take_number() {
    constexpr double kLargest = 1e15;
    double number = 0;
    const auto [stop, error] =
        std::from_chars(text_.begin() + end_, text_.end(), number, std::chars_format::fixed);
    if (error != std::errc() || number > kLargest) throw Error("this number is out of range");
    // "1..5" is a range, not "1." and ".5".
    end_ = stop - text_.begin() - (stop[-1] == '.' ? 1 : 0);
    return number;
  }

  // French typography puts a space that does not break before a unit.
  [[nodiscard]] std::size_t after_spaces(std::size_t at) const {
    for (std::size_t before = text_.size() + 1; std::exchange(before, at) != at;) {
      for (const std::string_view space : {" ", "\t", "\u00a0", "\u202f"}) {
        if (text_.substr(at).starts_with(space)) at += space.size();
      }
    }
    return at;
  }

  // The letters after the number, on its line.
  [[nodiscard]] Suffix suffix() const {
    constexpr std::string_view kDegree = "°";
    const std::size_t begin = after_spaces(end_);
    if (text_.substr(begin).starts_with('%')) return {"%", begin == end_, begin + 1};
    std::size_t end = begin + (text_.substr(begin).starts_with(kDegree) ? kDegree.size() : 0);
    while (end < text_.size() && (is_letter(text_[end]) || text_[end] == '_')) ++end;
    return {to_lower(text_.substr(begin, end - begin)), begin == end_ && end > begin, end};
  }

  const Unit* take_unit() {
    const Suffix next = suffix();
    const Unit* const unit = find_unit(next.word);
    if (unit == nullptr && next.adjacent) {
      throw Error(
          fmt::format("{} is not a unit; there are %, C, W, rpm, ms, s, min, h, d, MB, GB, "
                      "MiB and GiB",
                      excerpt(text_.substr(end_, next.end - end_))));
    }
    if (unit != nullptr) end_ = next.end;
    return unit;
  }

  Literal time_of_day(double hours) {
    double minutes = 0;
    bool valid = hours == std::floor(hours);
    if (at(':')) {
      const std::size_t begin = ++end_;
      if (is_digit_at(end_)) minutes = take_number();
      valid &= end_ == begin + 2 && minutes < 60 && !at(':');
    }
    if (const Suffix half = suffix(); half.word == "am" || half.word == "pm") {
      end_ = half.end;
      valid &= hours >= 1 && hours <= 12;
      hours = std::fmod(hours, 12) + (half.word == "pm" ? 12 : 0);
    }
    const double seconds = 3600 * hours + 60 * minutes;
    if (!valid || seconds > kSecondsPerDay) {
      throw Error("this is not a time of day; write one from 0:00 to 24:00, or such as 9:30pm");
    }
    return {Type::kTime, seconds, end_};
  }

  std::string_view text_;
  std::size_t end_ = 0;
};

std::string format_span(double seconds) {
  if (seconds < 60) return fmt::format("{:.3g}s", seconds);
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  const auto part = [](std::int64_t count, std::string_view unit) {
    return count > 0 ? fmt::format("{}{}", count, unit) : "";
  };
  return part(whole / 3600, "h") + part(whole / 60 % 60, "min") + part(whole % 60, "s");
}

}  // namespace

Literal scan_literal(std::string_view text) {
  return LiteralScanner(text).scan();
}

std::span<const std::string_view> day_names() {
  static constexpr std::array<std::string_view, 7> kNames = {
      "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
  return kNames;
}

std::optional<Literal> word_literal(std::string_view word) {
  const std::string key = to_lower(word);
  if (key == "true" || key == "false") {
    return Literal{Type::kTruth, key == "true" ? 1.0 : 0.0, word.size()};
  }
  for (std::size_t day = 0; day < day_names().size() && key.size() >= 3; ++day) {
    if (day_names()[day].starts_with(key)) {
      return Literal{Type::kDay, static_cast<double>(day), word.size()};
    }
  }
  return std::nullopt;
}

double parse_value(std::string_view text, Type type, std::string_view what) {
  std::optional<Literal> literal = word_literal(text);
  try {
    if (text.find_first_of("0123456789") == 0) literal = scan_literal(text);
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
      return fmt::format("{:.2f}GB", value / 1e9);
    case Type::kTime:
      return fmt::format("{}:{:02}", std::floor(value / 3600), static_cast<int>(value / 60) % 60);
    case Type::kDay:
      return std::string(day_names()[static_cast<std::size_t>(value)]);
    default:
      return fmt::format("{:g}", std::round(100 * value) / 100);
  }
}

std::string_view describe(Type type) {
  constexpr std::array<std::string_view, 7> kDescriptions = {"a number",
                                                             "a condition (true or false)",
                                                             "a duration (such as 30s or 5min)",
                                                             "a size (such as 500MB or 2GB)",
                                                             "a time of day (such as 22:30)",
                                                             "a day (such as monday)",
                                                             "a name in quotes"};
  return kDescriptions[static_cast<std::size_t>(type)];
}

}  // namespace ebbwork::rules
