// Measures how well results satisfy their problem, whichever variant computed them.
#pragma once

#include "kernels/linalg/linalg.h"

namespace ebbwork::kernels::linalg {

// The strictest threshold in LAPACK's own tests of these problems.
inline constexpr double kWorstRatio = 20;

// For one matrix with the status kOk: its residual, as a multiple of what rounding explains. With
// 1-norms, e for 2^-52 (2^-23 in single precision) and n for the size, these are the ratios of
// LAPACK's tests:
//
//   solve, triangular   |b - A x| / (|A| |x| e/2), for the worst column         xGET02, xTRT02
//   inverse             |1 - X A| / (n |A| |X| e/2)                             xGET03
//   Hermitian vectors   |A - V L V*| / (n |A| e) and |1 - V V*| / (n e)         xHET21
//   general vectors     |A V - V L| / (n |A| e), and each length's error        xDRVEV
//
// Eigenvalues alone must add up to the trace of A, and their squares to that of A A.
double test_ratio(const LinalgProblem& problem, const Operands& one);

// The stricter |A V - V L| / (|A| |V| e) of xGET22, for general vectors. It grows with n: at 128,
// LAPACK's own results reach 60 for a matrix that is nearly antidiagonal.
double strict_ratio(const LinalgProblem& problem, const Operands& one);

}  // namespace ebbwork::kernels::linalg
