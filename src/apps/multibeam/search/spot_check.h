#pragma once

#include <optional>
#include <string>

#include "src/sdk/slice.h"

namespace ebbwork::multibeam {

// Once a search is under way, most steps have no nominee. So both runners are given hints with
// nothing to beat. They then nominate the step's best of each kind, and its better Gaussians and
// triplets. Returns how the suspect differs, if it does.
std::optional<std::string> compare_runners(const sdk::JobData& data, sdk::Step step,
                                           sdk::SliceRunner& suspect, sdk::SliceRunner& trusted);

}  // namespace ebbwork::multibeam
