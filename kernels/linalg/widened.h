// Problems in single precision, solved in double precision.
#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

// For a problem in single precision, returns a kernel that has `in_doubles` do the arithmetic.
// Otherwise it returns that one.
KernelPointer widened(const LinalgProblem& problem, KernelPointer in_doubles);

// Flags one matrix if a result has become infinite in being rounded to a float.
void flag_overflow(const Operands& one);

}  // namespace ebbwork::kernels::linalg
