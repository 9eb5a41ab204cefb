#pragma once

#include <string>
#include <vector>

namespace ebbwork::cli {

// Reads a file that has a path on each line; "-" means standard input. Blank lines, and those that
// begin with #, are left out. Throws InputError.
std::vector<std::string> read_input_list(const std::string& file);

}  // namespace ebbwork::cli
