// Where a task's time went, for `ebbwork run --profile` and `--json`.
#pragma once

#include "src/cli/output.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {

std::string format_profile(const protocol::Progress& progress, Seconds elapsed);

// A list with an object for each GPU that has run a slice.
Json gpus_json(const protocol::Progress& progress);

}  // namespace ebbwork::cli
