// Matrices that are hard in one way each.
#pragma once

#include "kernels/linalg/linalg.h"

namespace ebbwork::test {

enum class Breed : std::uint8_t {
  kRandom,
  kBadlyScaled,  // rows and columns, each over 20 orders of magnitude
  kDisguised,    // by a diagonal similarity, which balancing undoes
  kTiny,
  kHuge,
  kIllConditioned,     // 0.1 / epsilon, as in LAPACK's tests
  kPoorlyConditioned,  // its square root, as there too
  kPivotNeeding,
  kCyclic,
  kDefective,
  kJordan,
  kRepeated,  // eigenvalues
};
inline constexpr std::size_t kBreeds = 12;

// Matrix m is of breed m % kBreeds. Of a triangle, the part that must not be read is NaN.
kernels::Workload zoo_for(const kernels::LinalgProblem& problem);

}  // namespace ebbwork::test
