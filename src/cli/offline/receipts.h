// Receipts tell `ebbwork run` what it has done before. A receipt is a hash of all that went into a
// task's results, and of the results. If one is lost, the task is only run a second time.
#pragma once

#include <cstdint>

#include "src/platform/files.h"

namespace ebbwork::cli {

bool has_receipt(const fs::path& state_dir, std::uint64_t receipt);

// At least the latest 60,000 are kept. A failure is ignored.
void keep_receipt(const fs::path& state_dir, std::uint64_t receipt);

}  // namespace ebbwork::cli
