#pragma once

#include <string>

namespace ebbwork {

// Whether the text matches a pattern with `*`, `?` and `[...]`. Slashes and backslashes are
// ordinary characters, and a text always matches itself, whatever is in it.
bool matches_wildcards(const std::string& pattern, const std::string& text);

}  // namespace ebbwork
