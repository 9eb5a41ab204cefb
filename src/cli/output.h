// The look of what commands print.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "src/platform/clock.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

using Json = nlohmann::ordered_json;

// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

// Indented, with text to the left and numbers to the right. Empty if there are no rows.
std::string format_table(const sdk::Summary& table);

// A list with an object for each row. In a column without decimals, a whole number is an integer.
Json table_json(const sdk::Summary& table);

// An integer if it is a whole number.
Json count_json(double number);

// "0:07", "12:34" or "1:02:03".
std::string format_duration(Seconds duration);

// Whether it is a terminal that understands the codes for erasing.
bool can_redraw(int fd);

enum class JsonLayout : std::uint8_t { kIndented, kOneLine };

// To standard output. Throw Error if that fails. In a JSON string that is not UTF-8, as a file's
// name need not be, each byte from 0x80 on becomes \udc80 to \udcff, which is how Python holds such
// names.
void print(std::string_view text);
void print_json(const Json& json, JsonLayout layout = JsonLayout::kIndented);

}  // namespace ebbwork::cli
