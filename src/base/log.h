// The process's log.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <string>

namespace ebbwork::log {

enum class Level : std::uint8_t { kInfo, kWarning };

// Gets each line, which has no control characters. Any thread may call it.
using Sink = std::function<void(Level, const std::string&)>;

// Lines go nowhere until this is called. Call it while there is only one thread.
void set_sink(Sink sink);

void write(Level level, std::string_view line);

template <class... Arguments>
void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::kInfo, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
void warning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::kWarning, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace ebbwork::log
