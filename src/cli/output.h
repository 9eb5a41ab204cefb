// How the commands lay out text and JSON.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "src/cli/commands.h"
#include "src/platform/clock.h"

namespace ebbwork::cli {

using Json = nlohmann::ordered_json;

struct FormattedColumn {
  std::vector<std::string> cells;  // the heading, and then one for each row
  bool numeric = false;
};
FormattedColumn format_column(const sdk::Summary& table, std::size_t index);

// The table is indented, with text to the left and numbers to the right. It is empty without rows.
std::string format_table(const sdk::Summary& table);

// A list with an object for each row. In a column without decimals, a whole number is an integer.
Json table_json(const sdk::Summary& table);

// A whole number becomes an integer, and no number becomes null.
Json number_json(std::optional<double> number);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// "1 task" or "2 tasks".
std::string count_of(std::size_t count, std::string_view noun);

// "1 CPU" or "0.25 CPUs".
std::string format_cpus(double cpus);

// "0:07", "12:34" or "1:02:03".
std::string format_duration(Seconds duration);

// Such as "2027-01-04T18:00:00+0100".
std::string format_local_time(WallTime time);

// A string need not be UTF-8, since a file's name need not be. In such a string, each byte from
// 0x80 on becomes one of \udc80 to \udcff, which is how Python holds such names.
std::string format_json(const Json& json, bool one_line = false);

// These write to standard output, and throw Error if that fails.
void print(std::string_view text);
void print_json(const Json& json, bool one_line = false);

// Prints the JSON with --json, and otherwise the text.
void print_either(const Arguments& args, const Json& json, std::string_view text);

}  // namespace ebbwork::cli
