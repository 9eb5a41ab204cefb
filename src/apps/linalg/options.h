#pragma once

#include "ebbwork/kernels/linalg/linalg.h"
#include "ebbwork/sdk/app.h"

namespace ebbwork::linalg {

// What the options ask for, with no type or size yet. Throws InputError.
kernels::LinalgProblem problem_for(const sdk::Options& options);

}  // namespace ebbwork::linalg
