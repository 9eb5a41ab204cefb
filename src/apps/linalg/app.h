// Linear algebra on batches of matrices in NumPy's files. See docs/linalg.md.
#pragma once

#include "kernels/linalg/linalg.h"
#include "src/sdk/app.h"

namespace ebbwork::linalg {

const sdk::App& app();

// Lists every problem that some options could pose for a file's matrices. Without a file it lists
// none, since no batch is typical.
std::vector<kernels::LinalgProblem> problems_in(const std::vector<sdk::Input>& inputs);

}  // namespace ebbwork::linalg
