// A parsed JSON text can take a hundred times its size, and code that walks it recurses.
#pragma once

#include <cstddef>
#include <string_view>

namespace ebbwork {

inline constexpr std::size_t kLargestJson = std::size_t{8} << 20;

// Throws Error for a text that is too large, or nests too deeply, to be given to a parser.
void check_json_limits(std::string_view text);

}  // namespace ebbwork
