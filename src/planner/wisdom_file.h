// Wisdom as JSON, and in a state directory.
#pragma once

#include <string>

#include "src/planner/wisdom.h"
#include "src/platform/files.h"

namespace ebbwork::planner {

inline constexpr std::string_view kWisdomFile = "wisdom.json";

std::string format_wisdom(const Wisdom& wisdom);

// These throw InputError, with the place and the cause. A lack of resources is never one.
Wisdom parse_wisdom(std::string_view text, const std::string& file);
Wisdom read_wisdom(const fs::path& file);

// The wisdom that is bundled with the executable, if any. It never fails, but may log a warning.
Wisdom load_bundled_wisdom();

// The same, together with the state directory's. A damaged file there is renamed, and one of a
// newer format is left alone. Either gives a warning and no wisdom.
Wisdom load_wisdom(const fs::path& state_dir);

enum class IfBusy : std::uint8_t { kWait, kFail };

// Merges it with what is there, which another process may be adding to at the same time. Throws
// Error, also for a file of a newer format.
void store_wisdom(const fs::path& state_dir, const Wisdom& wisdom, IfBusy if_busy = IfBusy::kWait);

}  // namespace ebbwork::planner
