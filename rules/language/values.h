// The types of the rule language, and how their values are written.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/base/text.h"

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
  kDate,      // 20270701 for the first of July 2027
};

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kSecondsPerDay = 86400;

inline bool known(double value) {
  return !std::isnan(value);
}

inline double or_else(double value, double if_unknown) {
  return known(value) ? value : if_unknown;
}

inline double truth(bool condition) {
  return condition ? 1 : 0;
}

// These four skip unknown values, and return kUnknown only if all values are unknown.
inline double highest(double a, double b) {
  return std::fmax(a, b);
}
inline double total(double a, double b) {
  return or_else(a + b, highest(a, b));
}
double highest_of(const auto& items, const auto& value_of) {
  return std::transform_reduce(items.begin(), items.end(), kUnknown, highest, value_of);
}
double total_of(const auto& items, const auto& value_of) {
  return std::transform_reduce(items.begin(), items.end(), kUnknown, total, value_of);
}

using Names = std::vector<std::string_view>;

// These two are for tables whose rows have a member `name`. The search ignores the case of letters,
// and returns null if no row has that name.
Names names_in(const auto& table, Names names = {}) {
  for (const auto& row : table) names.push_back(row.name);
  return names;
}
const auto* find_named(const auto& table, std::string_view name) {
  const auto row =
      std::ranges::find(table, to_lower(name), [](const auto& one) { return to_lower(one.name); });
  return row != table.end() ? &*row : nullptr;
}

struct Literal {
  Type type = Type::kNumber;
  double value = 0;
  std::size_t length = 0;  // of its text
};

// Reads the number, quantity or time of day at the start of `text`, which starts with a digit or a
// point. Throws Error with the cause if it is malformed.
Literal scan_literal(std::string_view text);

// Recognises true, false, and the days of the week with their short forms.
std::optional<Literal> word_literal(std::string_view word);

inline constexpr int kDateUnitsPerYear = 10000;

// Gives nothing if there is no such date. The year 0 has a 29th of February.
std::optional<int> date_value(int year, int month, int day);
int earlier_date(int date, int days);

// Reads a value from the command line, where it is written as in a rule file. Throws InputError,
// whose message calls the value `what`.
double parse_value(std::string_view text, Type type, std::string_view what);

// Writes a value as a rule file would. It does not work for names.
std::string format_value(double value, Type type);

// Returns a phrase such as "a duration (such as 30s or 5min)".
std::string_view describe(Type type);

inline constexpr std::array<std::string_view, 7> kDayNames = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Returns the first of `prefixes` that `text` starts with, or an empty text.
std::string_view leading(std::string_view text, std::span<const std::string_view> prefixes);

}  // namespace ebbwork::rules
