#include <array>

#include "kernels/linalg/linalg.h"

namespace ebbwork::kernels {

OperandBytes LinalgProblem::bytes() const {
  const auto element = [this](bool is_complex) {
    return (is_complex ? 2 : 1) * (single ? sizeof(float) : sizeof(double));
  };
  std::size_t result_columns = has_sides() ? columns : size;
  if (has_eigenvalues()) result_columns = 1;
  return {(triangle.packed ? size * (size + 1) / 2 : size * size) * element(complex),
          size * columns * element(complex), size * result_columns * element(has_complex_results()),
          vectors ? size * size * element(has_complex_vectors()) : 0};
}

double LinalgProblem::work() const {
  // The multiples of n^3, in the order of Operation. Those of the eigenproblems are raised, because
  // their multiplications run more slowly.
  constexpr auto kCubes = std::to_array({1.0 / 3, 1.0, 0.0, 1.5, 8.0});
  const auto n = static_cast<double>(size);
  const double cubes = kCubes.at(static_cast<std::size_t>(operation)) * (vectors ? 2.5 : 1);
  return (cubes * n + static_cast<double>(columns)) * n * n * (complex ? 4 : 1);
}

std::string LinalgProblem::describe() const {
  constexpr auto kNames =
      std::to_array<std::string_view>({"solve", "inverse", "triangular", "hermitian", "eigen"});
  std::string text = fmt::format("{} type={} size={}", kNames.at(static_cast<int>(operation)),
                                 complex ? "complex" : "real", size);
  if (operation == Operation::kSolve) text += fmt::format(" columns={}", columns);
  if (operation == Operation::kTriangular) text += triangle.by_columns ? " by=columns" : " by=rows";
  if (single) text += " single";
  return vectors ? text + " vectors" : text;
}

LinalgProblem LinalgProblem::representative() const {
  const bool triangular = operation == Operation::kTriangular;
  LinalgProblem typical{operation, complex, 6};
  if (triangular) {
    while (typical.size < 1536 && size >= 2 * typical.size) typical.size *= 4;
  } else {
    // Each pair has the least size of a class, and the size that stands for it.
    constexpr auto kClasses = std::to_array<std::pair<std::size_t, std::size_t>>({{0, 3},
                                                                                  {4, 4},
                                                                                  {5, 6},
                                                                                  {7, 8},
                                                                                  {9, 12},
                                                                                  {13, 16},
                                                                                  {18, 24},
                                                                                  {36, 48},
                                                                                  {60, 72},
                                                                                  {84, 96}});
    for (const auto& [least, middle] : kClasses)
      typical.size = size >= least ? middle : typical.size;
  }
  typical.single = single;
  if (has_sides()) typical.columns = triangular || columns < 8 ? 1 : 16;
  typical.vectors = vectors;
  typical.triangle.by_columns = triangle.by_columns;
  // Other matrices come in groups that fill the lanes of any vector.
  const std::size_t group = triangular ? 1 : 16;
  typical.count = std::clamp<std::size_t>(
      static_cast<std::size_t>(1e6 / typical.work()) / group * group, group, 256);
  return typical;
}

}  // namespace ebbwork::kernels
