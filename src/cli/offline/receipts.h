// Receipts tell `ebbwork run` what it has done before. A receipt is a hash of all that went into a
// task's results, and of the results. If one is lost, the task is only run a second time.
#pragma once

#include <cstdint>

#include "src/platform/files.h"

namespace ebbwork::cli {

bool has_receipt(const fs::path& state_dir, std::uint64_t receipt);

// At least the latest 60,000 are kept. A failure is ignored.
void keep_receipt(const fs::path& state_dir, std::uint64_t receipt);

// A task's first result carries its receipt too, for the commands of other hosts.
struct ResultLabel {
  std::uint64_t receipt = 0;
  std::string operation;  // the app and its options
};

std::optional<ResultLabel> label_of(const fs::path& result);

// For an output that is about to become that result. The label is an extended attribute, or on a
// file system without those, a file in the hidden folder .ebbwork-labels.
void attach_label(const ResultLabel& label, const fs::path& output, const fs::path& result);

}  // namespace ebbwork::cli
