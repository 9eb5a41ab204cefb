// Where a task's time went, for `ebbwork run --profile` and `--json`.
#pragma once

#include "ebbwork/cli/output.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::cli {

std::string format_profile(const protocol::Progress& progress, Seconds elapsed);

// A list with an object for each GPU that has run a slice.
Json gpus_json(const protocol::Progress& progress);

}  // namespace ebbwork::cli
