#include <numeric>

#include "ebbwork/base/give_way.h"
#include "ebbwork/kernels/linalg/eigen/general.h"
#include "ebbwork/kernels/linalg/eigen/hermitian.h"
#include "ebbwork/kernels/linalg/triangular.h"

namespace ebbwork::kernels {
namespace linalg {
namespace {

// Gaussian elimination with partial pivoting. An inverse is the solution for the identity.
template <Scalar T>
class PlainElimination : public Solver {
public:
  using Solver::Solver;

private:
  Status solve(const LinalgProblem& problem, const Operands& one, double largest) override {
    const std::size_t n = problem.size;
    const std::size_t width = n + (problem.has_sides() ? problem.columns : n);
    const auto matrix = array_of<const T>(one.matrices);
    a_.reset(n, width);
    for (std::size_t i = 0; i < n; ++i) {
      std::copy_n(&matrix[i * n], n, a_[i]);
      std::copy_n(array_of<const T>(one.sides).data() + i * problem.columns, problem.columns,
                  a_[i] + n);
      if (!problem.has_sides()) a_[i][n + i] = 1;
    }

    std::vector<std::size_t> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<T> pivots(n);
    for (std::size_t k = 0; k < n; ++k) {
      std::size_t best = k;
      for (std::size_t i = k; i < n; ++i)
        best = size_of(a_[i][k]) > size_of(a_[best][k]) ? i : best;
      if (best != k) std::swap_ranges(a_[k], a_[k] + width, a_[best]);
      std::swap(rows[k], rows[best]);
      pivots[k] = a_[k][k];
      if (pivots[k] == T()) return Status::kSingular;
      const Divisor pivot(pivots[k]);
      for (std::size_t i = k + 1; i < n; ++i) subtract(i, pivot.into(a_[i][k]), k, {k + 1, width});
      if (n > kLargeSize) give_way();
    }
    if (is_singular<T>(matrix, largest, pivots, rows)) return Status::kSingular;

    for (std::size_t k = n; k-- > 0;) {
      const Divisor pivot(pivots[k]);
      for (std::size_t j = n; j < width; ++j) a_[k][j] = pivot.into(a_[k][j]);
      for (std::size_t i = 0; i < k; ++i) subtract(i, a_[i][k], k, {n, width});
      std::copy(a_[k] + n, a_[k] + width, &array_of<T>(one.results)[k * (width - n)]);
    }
    return Status::kOk;
  }

  void subtract(std::size_t from, T factor, std::size_t row, Range columns) {
    T* const target = a_[from];
    const T* const source = a_[row];
    for (std::size_t j = columns.begin; j < columns.end; ++j) target[j] -= factor * source[j];
  }

  Sheet<T> a_;
};

KernelPointer make_reference(const LinalgProblem& problem) {
  static const Loops<double> real;
  static const Loops<Complex> complex;
  const Toolkit plain{&real, &complex};
  switch (problem.operation) {
    case Operation::kTriangular:
      return make_substitution(problem, plain, Form::kRowDots);
    case Operation::kHermitian:
      return make_hermitian(problem, plain);
    case Operation::kEigen:
      return make_general(problem, plain);
    default:
      return make_for<PlainElimination>(problem, plain);
  }
}

}  // namespace
}  // namespace linalg

const planner::Variants<LinalgProblem>& LinalgProblem::variants() {
  static const planner::Variants<LinalgProblem> list = [] {
    planner::Variants<LinalgProblem> all = {
        {.algorithm = "reference",
         .estimate = planner::Reference<LinalgProblem>::estimate,
         .build = linalg::make_reference}};
    add_highway_linalg(all);
    return all;
  }();
  return list;
}

}  // namespace ebbwork::kernels
