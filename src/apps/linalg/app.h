// Linear algebra on batches of matrices in NumPy's files. See docs/linalg.md.
#pragma once

#include "kernels/linalg/linalg.h"
#include "src/sdk/app.h"

namespace ebbwork::linalg {

const sdk::App& app();

// All that any options could ask of a file's matrices. No batch is typical, so no file gives none.
std::vector<kernels::LinalgProblem> problems_in(const std::vector<sdk::Input>& inputs);

}  // namespace ebbwork::linalg
