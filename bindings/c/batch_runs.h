// Runs a batch in pieces, so that threads can share it and the caller can interrupt it.
#pragma once

#include "bindings/c/ebbwork.h"
#include "kernels/linalg/linalg.h"

namespace ebbwork::bindings {

// Both throw Interrupted. The batch must not be empty.
void run_on_threads(const ebbwork_options& options, const kernels::LinalgProblem& problem,
                    const kernels::Operands& all);
void run_on_device(const ebbwork_options& options, const kernels::LinalgProblem& problem,
                   const kernels::Operands& all);

}  // namespace ebbwork::bindings
