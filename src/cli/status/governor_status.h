// Asking the governor what it is doing, and showing its answer.
#pragma once

#include <optional>
#include <string>

#include "governor/status.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

// Gives nothing if no governor uses that state directory. Throws Error if one does not answer.
std::optional<governor::Status> ask_governor(const fs::path& state_dir);

// Such as "2 CPUs" or "GPU 0".
std::string describe_device(const governor::TaskStatus& task);

std::string format_governor(const governor::Status& status);
Json governor_json(const governor::Status& status);

}  // namespace ebbwork::cli
