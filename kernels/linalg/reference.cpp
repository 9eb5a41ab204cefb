#include <numeric>

#include "kernels/linalg/eigen/general.h"
#include "kernels/linalg/eigen/hermitian.h"
#include "kernels/linalg/elimination.h"
#include "kernels/linalg/triangular.h"
#include "kernels/linalg/widened.h"
#include "src/base/yield.h"

namespace ebbwork::kernels {
namespace linalg {
namespace {

// Gaussian elimination with partial pivoting. An inverse is the solution for the identity.
template <Scalar T>
class PlainElimination : public Elimination<T> {
public:
  explicit PlainElimination(Toolkit toolkit) : Elimination<T>(toolkit), toolkit_(toolkit) {}

private:
  using typename Elimination<T>::Outcome;

  [[nodiscard]] std::unique_ptr<Elimination<T>> clone() const override {
    return std::make_unique<PlainElimination>(toolkit_);
  }

  std::optional<Outcome> eliminate(const LinalgProblem& problem, const Operands& one) override {
    const std::size_t n = problem.size;
    const std::size_t columns = problem.has_sides() ? problem.columns : n;
    const std::size_t width = n + columns + (problem.has_sides() ? 1 : 0);
    load(problem, one, width);

    rows_.resize(n);
    std::iota(rows_.begin(), rows_.end(), 0);
    pivots_.resize(n);
    for (std::size_t k = 0; k < n; ++k) {
      std::size_t best = k;
      for (std::size_t i = k; i < n; ++i)
        best = size_of(a_[i][k]) > size_of(a_[best][k]) ? i : best;
      if (best != k) std::swap_ranges(a_[k], a_[k] + width, a_[best]);
      std::swap(rows_[k], rows_[best]);
      pivots_[k] = a_[k][k];
      if (pivots_[k] == T()) return std::nullopt;
      const Divisor pivot(pivots_[k]);
      for (std::size_t i = k + 1; i < n; ++i) subtract(i, pivot.into(a_[i][k]), k, {k + 1, width});
      if (n > kLargeSize) yield();
    }

    probe_solution_.resize(problem.has_sides() ? n : 0);
    for (std::size_t k = n; k-- > 0;) {
      const Divisor pivot(pivots_[k]);
      for (std::size_t j = n; j < width; ++j) a_[k][j] = pivot.into(a_[k][j]);
      for (std::size_t i = 0; i < k; ++i) subtract(i, a_[i][k], k, {n, width});
      std::copy_n(a_[k] + n, columns, &array_of<T>(one.results)[k * columns]);
      if (problem.has_sides()) probe_solution_[k] = a_[k][n + columns];
    }
    return Outcome{pivots_, rows_, probe_solution_};
  }

  // Loads the matrix, and beside it the right-hand sides and the probe, or else the identity.
  void load(const LinalgProblem& problem, const Operands& one, std::size_t width) {
    const std::size_t n = problem.size;
    const std::size_t columns = problem.columns;
    const auto matrix = array_of<const T>(one.matrices);
    a_.reset(n, width);
    for (std::size_t i = 0; i < n; ++i) {
      std::copy_n(&matrix[i * n], n, a_[i]);
      if (problem.has_sides()) {
        std::copy_n(&array_of<const T>(one.sides)[i * columns], columns, a_[i] + n);
        a_[i][n + columns] = probe_element(i, this->size_of_row(matrix, n, i));
      } else {
        a_[i][n + i] = 1;
      }
    }
  }

  void subtract(std::size_t from, T factor, std::size_t row, Range columns) {
    T* const target = a_[from];
    const T* const source = a_[row];
    for (std::size_t j = columns.begin; j < columns.end; ++j) target[j] -= factor * source[j];
  }

  Toolkit toolkit_;
  Sheet<T> a_;
  std::vector<std::size_t> rows_;
  std::vector<T> pivots_;
  std::vector<T> probe_solution_;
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
         .build = [](const LinalgProblem& problem) {
           return linalg::widened(problem, linalg::make_reference(problem));
         }}};
    add_linalg_variants(all);
    return all;
  }();
  return list;
}

}  // namespace ebbwork::kernels
