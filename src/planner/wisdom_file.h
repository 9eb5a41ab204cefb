// Wisdom as JSON, and in a state directory.
#pragma once

#include <functional>
#include <string>

#include "src/planner/wisdom.h"
#include "src/platform/files.h"

namespace ebbwork::planner {

inline constexpr std::string_view kWisdomFile = "wisdom.json";

std::string format_wisdom(const Wisdom& wisdom);

// These throw InputError, with the place and the cause. A lack of resources is never one.
Wisdom parse_wisdom(std::string_view text, const std::string& file);
Wisdom read_wisdom(const fs::path& file);

using Warn = std::function<void(const std::string&)>;

// What the archive carries, if anything. Never fails.
Wisdom load_bundled_wisdom(const Warn& warn);

// With that too. Never fails. A damaged file in the state directory is renamed, one of a
// newer format is left alone, and either gives a warning and no wisdom.
Wisdom load_wisdom(const fs::path& state_dir, const Warn& warn);

enum class IfBusy : std::uint8_t { kWait, kFail };

// Merges it with what is there, which another process may be adding to at the same time. Throws
// Error, also for a file of a newer format.
void store_wisdom(const fs::path& state_dir, const Wisdom& wisdom, const Warn& warn,
                  IfBusy if_busy = IfBusy::kWait);

}  // namespace ebbwork::planner
