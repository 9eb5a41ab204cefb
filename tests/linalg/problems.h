// The kinds of problem that each operation has.
#pragma once

#include "kernels/linalg/linalg.h"

namespace ebbwork::kernels::linalg {

// Real and complex.
inline std::vector<LinalgProblem> problems_of(Operation operation, std::size_t size,
                                              std::size_t count) {
  std::vector<LinalgProblem> problems;
  for (const bool complex : {false, true}) {
    LinalgProblem problem{operation, complex, size, count};
    for (int kind = 0; kind < (operation == Operation::kTriangular ? 16 : 1); ++kind) {
      if (problem.has_sides()) problem.columns = 3;
      problem.triangle = {(kind & 1) != 0, (kind & 2) != 0, (kind & 4) != 0, (kind & 8) != 0};
      problems.push_back(problem);
    }
    problem.vectors = true;
    if (problem.has_eigenvalues()) problems.push_back(problem);
  }
  return problems;
}

inline std::vector<LinalgProblem> in_both_precisions(std::vector<LinalgProblem> problems) {
  for (std::size_t i = 0, end = problems.size(); i < end; ++i) {
    // Only the conversion of a triangle is new, and that is the same for all.
    if (problems[i].triangle.upper || problems[i].triangle.by_columns) continue;
    problems.push_back(problems[i]);
    problems.back().single = true;
  }
  return problems;
}

}  // namespace ebbwork::kernels::linalg
