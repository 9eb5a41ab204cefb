#pragma once

#include "src/sdk/app.h"

namespace ebbwork::linalg {

// The numbers of the outputs. Only a problem with vectors has the last.
enum Output : std::uint8_t { kResult, kStatus, kVectors };

std::unique_ptr<sdk::Job> make_job(const std::vector<sdk::Input>& inputs,
                                   const sdk::Options& options);

// How many matrices have each status.
sdk::Summary count_statuses(const sdk::Input& statuses);

}  // namespace ebbwork::linalg
