// Each result is checked in two ways: by its residual, which tests all its digits, and against the
// reference's result, which tests the first few.

#include <array>
#include <cmath>

#include "kernels/linalg/residuals.h"

namespace ebbwork::kernels {
namespace {

// Moler's matrix has pivots of 1, and a condition of about 4 to the power of its size.
void fill_with_molers(std::span<double> matrix, std::size_t n) {
  const std::size_t parts = matrix.size() / (n * n);
  std::ranges::fill(matrix, 0);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      matrix[(i * n + j) * parts] = static_cast<double>(std::min(i, j)) + (i == j ? 1 : -1);
    }
  }
}

// The first matrix needs pivoting, the second is all NaNs, the third is all zeros or else nearly
// singular, and the last is tiny.
Workload awkward_workload(const LinalgProblem& problem) {
  Workload work = Workload::random(problem).in_precision(false);
  const auto matrix = [&work](std::size_t m) {
    const std::size_t bytes = work.problem.bytes().matrix;
    return array_of<double>(std::span(work.matrices).subspan(m * bytes, bytes));
  };
  if (problem.size > 1 && problem.operation != Operation::kTriangular) {
    std::ranges::fill(matrix(0).first(problem.complex ? 2 : 1), 0);
  }
  std::ranges::fill(matrix(1), std::numeric_limits<double>::quiet_NaN());
  std::ranges::fill(matrix(2), 0);
  if (problem.operation <= Operation::kInverse && problem.size > 32) {
    fill_with_molers(matrix(2), problem.size);
  }
  const double tiny = problem.single ? 1e-30 : 1e-200;
  for (double& value : matrix(problem.count - 1)) value *= problem.has_eigenvalues() ? tiny : 1e-9;
  return work.in_precision(problem.single);
}

// The buffers are compared as words of the numbers' size, since a NaN does not equal itself.
template <class Word>
void run_between_guards(LinalgProblem::Kernel& kernel, Workload& work) {
  using Words = planner::GuardedArray<Word>;
  const auto words_of = [](ByteView bytes) { return array_of<const Word>(bytes); };
  Words matrices(words_of(work.matrices));
  Words sides(words_of(work.sides));
  Words results(words_of(work.results).size());
  Words vectors(words_of(work.vectors).size());
  std::ranges::fill(work.statuses, Status::kNotConverged);
  kernel.run(work.problem, {std::as_bytes(matrices.span()), std::as_bytes(sides.span()),
                            std::as_writable_bytes(results.span()),
                            std::as_writable_bytes(vectors.span()), work.statuses});
  matrices.verify_unchanged(words_of(work.matrices));
  sides.verify_unchanged(words_of(work.sides));
  results.verify_guards();
  vectors.verify_guards();
  std::ranges::copy(std::as_bytes(results.span()), work.results.begin());
  std::ranges::copy(std::as_bytes(vectors.span()), work.vectors.begin());
}

void add_results(LinalgProblem::Kernel& kernel, const LinalgProblem& problem,
                 planner::CheckResults& results) {
  Workload work = awkward_workload(problem);
  (problem.single ? run_between_guards<std::uint32_t> : run_between_guards<std::uint64_t>)(kernel,
                                                                                           work);
  Workload doubles = work.in_precision(false);
  for (std::size_t m = 0; m < problem.count; ++m) {
    const Operands one = doubles.problem.bytes().part(doubles.operands(), m, 1);
    planner::CheckResult& result = results.emplace_back(
        planner::CheckResult{fmt::format("matrix {} of size {}", m + 1, problem.size), {}, 1});
    result.exact.push_back(static_cast<std::uint64_t>(one.statuses[0]));
    for (const ByteView output : {ByteView(one.results), ByteView(one.vectors)}) {
      for (const double value : array_of<const double>(output)) {
        result.values.push_back(std::isnan(value) ? -1e30F : static_cast<float>(value));
        if (!std::isnan(value)) result.scale = std::max(result.scale, result.values.back());
      }
    }
    if (one.statuses[0] != Status::kOk) continue;
    const double ratio = linalg::test_ratio(problem, problem.bytes().part(work.operands(), m, 1));
    if (!(ratio < linalg::kWorstRatio)) {
      throw Error(fmt::format("wrong for {}: its residual is {:.3g} times the rounding error",
                              result.input, ratio));
    }
  }
}

}  // namespace

planner::CheckResults LinalgProblem::run_checks(Kernel& kernel) const {
  // These sizes end partway through a vector, a tile and a block.
  constexpr auto kShapes =
      std::to_array<std::array<std::size_t, 3>>({{1, 5, 1}, {2, 19, 3}, {7, 9, 9}, {35, 4, 1}});
  planner::CheckResults results;
  LinalgProblem awkward{operation, complex};
  awkward.vectors = vectors;
  awkward.single = single;
  for (const auto& [rows, matrices, sides] : kShapes) {
    awkward.size = rows;
    awkward.count = matrices;
    awkward.columns = has_sides() ? sides : 0;
    add_results(kernel, awkward, results);
  }
  for (int kind = 0; kind < 8 && operation == Operation::kTriangular; ++kind) {
    awkward.size = kind % 3 == 0 ? 139 : 37;
    awkward.columns = 1 + kind % 2;
    awkward.triangle = {(kind & 1) != 0, (kind & 2) != 0, triangle.by_columns, (kind & 4) != 0};
    add_results(kernel, awkward, results);
  }
  return results;
}

planner::Benchmark LinalgProblem::benchmark(Kernel& kernel) const {
  return [&kernel, work = Workload::random(*this)]() mutable {
    kernel.run(work.problem, work.operands());
  };
}

}  // namespace ebbwork::kernels
