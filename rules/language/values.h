// The types of the rule language, and how their values are written.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ebbwork::rules {

// Types are checked when a file is read. After that, every value is a double.
enum class Type : std::uint8_t {
  kNumber,
  kTruth,     // 0 or 1
  kDuration,  // seconds
  kSize,      // bytes
  kTime,      // seconds since midnight
  kDay,       // 0 for Monday
  kName,      // an index into Program::names
};

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kSecondsPerDay = 86400;

inline bool known(double value) {
  return !std::isnan(value);
}

// These pass over an unknown value, and give kUnknown only if both are.
inline double highest(double a, double b) {
  return std::fmax(a, b);
}
inline double total(double a, double b) {
  return known(a) && known(b) ? a + b : highest(a, b);
}

struct Literal {
  Type type = Type::kNumber;
  double value = 0;
  std::size_t length = 0;  // of its text
};

// The number, quantity or time of day at the start of `text`, which is a digit or a point. Throws
// Error with the cause if it is malformed.
Literal scan_literal(std::string_view text);

// For true, false, and the days of the week with their short forms.
std::optional<Literal> word_literal(std::string_view word);

// A value on the command line: the whole text, as a rule file would write it. Throws InputError,
// which calls it `what`.
double parse_value(std::string_view text, Type type, std::string_view what);

// Not for names.
std::string format_value(double value, Type type);

// "a duration, such as 30s or 5min"
std::string_view describe(Type type);

std::span<const std::string_view> day_names();

}  // namespace ebbwork::rules
