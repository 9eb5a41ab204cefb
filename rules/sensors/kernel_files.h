// Reading /proc and /sys, where a file that is missing, forbidden or failing is an everyday thing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/base/files.h"

namespace ebbwork::rules {

// What one read gives; empty if the file cannot be read.
std::string read_text(const std::string& path, std::size_t most_bytes = 4096);

// The same, without the line end.
std::string read_line(const fs::path& path);

// kUnknown unless the text is a number.
double to_number(std::string_view text);
double read_number(const fs::path& path);

// The entries of a folder whose names start and end so, in name order.
std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix = "",
                                 std::string_view suffix = "");

// These pass over unknown values, and give kUnknown if there are no others.
double highest(double a, double b);
double total(double a, double b);

}  // namespace ebbwork::rules
