// Reading where a file that is missing, forbidden or failing is an everyday thing, as in /proc and
// /sys.
#pragma once

#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork {

// What one read gives from the start of a file. It is empty if the file cannot be read, and takes
// nothing out of a pipe.
std::string read_text(const std::string& path, std::size_t most_bytes = 4096);

// The same, without the line end.
std::string read_line(const fs::path& path);

// These give NaN unless the text is a number.
double to_number(std::string_view text);
double read_number(const fs::path& path);

}  // namespace ebbwork
