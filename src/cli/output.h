// The look of what commands print.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ebbwork/base/clock.h"
#include "ebbwork/sdk/app.h"

namespace ebbwork::cli {

using Json = nlohmann::ordered_json;

// Indented, with text to the left and numbers to the right. Empty if there are no rows.
std::string format_table(const sdk::Summary& table);

// A list with an object for each row.
Json table_json(const sdk::Summary& table);

// "0:07", "12:34" or "1:02:03".
std::string format_duration(Seconds duration);

// Whether it is a terminal that understands the codes for erasing.
bool can_redraw(int fd);

enum class JsonLayout : std::uint8_t { kIndented, kOneLine };

// To standard output. Throw Error if that fails.
void print(std::string_view text);
void print_json(const Json& json, JsonLayout layout = JsonLayout::kIndented);

}  // namespace ebbwork::cli
