#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

// Balances a matrix, takes it to Schur's form, and finds eigenvectors by back substitution.
KernelPointer make_general(const LinalgProblem& problem, Toolkit toolkit);

}  // namespace ebbwork::kernels::linalg
