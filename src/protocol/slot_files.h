// What a task keeps in its slot while there is work to resume.
#pragma once

#include <array>

#include "src/platform/files.h"

namespace ebbwork::protocol {

// The latest, and the one before it.
inline constexpr std::array kCheckpointFiles = {"ebbwork.checkpoint", "ebbwork.checkpoint.old"};

// What a task needs to know of its earlier runs, once it has been held back or has asked to come
// back later.
inline constexpr const char* kTimeLimitFile = "ebbwork.reprieve";

bool has_checkpoint(const fs::path& slot);

// An output grows under this name, so that a file with its real name is always complete.
fs::path unfinished(const fs::path& output);

// For a task that was cut off while its outputs were being moved into place: copies one back, so
// that the checkpoint has its output again. The checkpoint's hash tells whether it is the right
// one.
void take_back(const fs::path& slot, const fs::path& output, const fs::path& published);

}  // namespace ebbwork::protocol
