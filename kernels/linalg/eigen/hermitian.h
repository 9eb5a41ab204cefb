#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

// Reduces the lower triangle to a real tridiagonal matrix by reflections, and then applies QR
// sweeps.
KernelPointer make_hermitian(const LinalgProblem& problem, Toolkit toolkit);

// A sweep is one long chain of divisions, so without vectors it pays to run several side by side.
inline constexpr std::size_t kAbreast = 8;

// Replaces the diagonals[size][kAbreast] of tridiagonal matrices, which are scaled to about 1, by
// their eigenvalues in any order. squares[i] holds the squares of the elements between rows i and i
// + 1. Returns a bit for each matrix that needs more sweeps than `most_sweeps`.
using SweepAbreast = unsigned (*)(std::size_t size, double* diagonals, double* squares,
                                  std::size_t most_sweeps);

// For problems without vectors.
KernelPointer make_hermitian_abreast(const LinalgProblem& problem, Toolkit toolkit,
                                     SweepAbreast sweep);

// An element beside the diagonal counts as zero below this share of 1, or of its two neighbours.
inline constexpr double kNegligible = kEpsilon / 2;

}  // namespace ebbwork::kernels::linalg
