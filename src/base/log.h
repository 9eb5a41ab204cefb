// The process's log. Lines go nowhere until open() is called.
#pragma once

#include <filesystem>
#include <string_view>

namespace ebbwork::log {

// Appends to `file`, which is rotated so that the log stays under 2 MiB in all. What cannot be
// written is dropped.
void open(const std::filesystem::path& file);

void info(std::string_view line);
void warning(std::string_view line);

}  // namespace ebbwork::log
