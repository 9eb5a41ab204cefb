#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

// Reflects the lower triangle to a real tridiagonal matrix, and takes that through QR sweeps.
KernelPointer make_hermitian(const LinalgProblem& problem, Toolkit toolkit);

// A sweep is one long chain of divisions, so without vectors it pays to run several side by side.
inline constexpr std::size_t kAbreast = 8;

// Takes the diagonals[size][kAbreast] of tridiagonal matrices, scaled to about 1, to their
// eigenvalues in any order. squares[i] are those of the elements between rows i and i + 1. Returns
// a bit for each matrix that needs more sweeps than `most_sweeps`.
using SweepAbreast = unsigned (*)(std::size_t size, double* diagonals, double* squares,
                                  std::size_t most_sweeps);

// For problems without vectors.
KernelPointer make_hermitian_abreast(const LinalgProblem& problem, Toolkit toolkit,
                                     SweepAbreast sweep);

// An element beside the diagonal counts as zero below this share of 1, or of its two neighbours.
inline constexpr double kNegligible = kEpsilon / 2;

}  // namespace ebbwork::kernels::linalg
