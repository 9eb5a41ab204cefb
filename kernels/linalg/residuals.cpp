#include "kernels/linalg/residuals.h"

#include <numeric>

#include "kernels/linalg/sheet.h"
#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {
namespace {

// The larger, or NaN if either is.
double worse(double a, double b) {
  return a > b || std::isnan(a) ? a : b;
}

double quotient(double error, double allowed) {
  return error == 0 ? 0 : error / allowed;
}

Complex element_of(ByteView numbers, bool complex, std::size_t index) {
  return complex ? array_of<const Complex>(numbers)[index] : array_of<const double>(numbers)[index];
}

// Any matrix, as a function of the row and the column.
struct Formula {
  std::size_t rows;
  std::size_t columns;
  std::function<Complex(std::size_t, std::size_t)> at;
};

Formula stored(ByteView numbers, bool complex, std::size_t rows, std::size_t columns) {
  return {rows, columns, [=](std::size_t i, std::size_t j) {
            return element_of(numbers, complex, i * columns + j);
          }};
}

Formula identity(std::size_t n) {
  return {n, n, [](std::size_t i, std::size_t j) { return i == j ? 1.0 : 0.0; }};
}

Formula scaled(const Formula& a, double scale) {
  return {a.rows, a.columns, [=](std::size_t i, std::size_t j) { return a.at(i, j) * scale; }};
}

// Each column times its element of `factors`.
Formula weighted(const Formula& a, const Formula& factors) {
  return {a.rows, a.columns,
          [=](std::size_t i, std::size_t j) { return a.at(i, j) * factors.at(0, j); }};
}

Formula adjoint(const Formula& a) {
  return {a.columns, a.rows, [=](std::size_t i, std::size_t j) { return std::conj(a.at(j, i)); }};
}

// Returns the full matrix that the stored numbers stand for.
Formula matrix_of(const LinalgProblem& problem, ByteView numbers) {
  const std::size_t n = problem.size;
  const Formula plain = stored(numbers, problem.complex, n, n);
  const auto mirrored = [plain](std::size_t i, std::size_t j) {
    if (i == j) return Complex(plain.at(i, i).real());
    return i > j ? plain.at(i, j) : std::conj(plain.at(j, i));
  };
  const auto triangular = [problem, numbers](std::size_t i, std::size_t j) {
    const Triangle triangle = problem.triangle;
    if (i == j && triangle.unit_diagonal) return Complex(1);
    if (i != j && (i < j) != triangle.upper) return Complex();
    if (triangle.by_columns) std::swap(i, j);
    return with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
      return Complex(lines_of(array_of<const T>(numbers).data(), problem.size, triangle)[i][j]);
    });
  };
  if (problem.operation == Operation::kHermitian) return {n, n, mirrored};
  return problem.operation == Operation::kTriangular ? Formula{n, n, triangular} : plain;
}

// Returns the sum of the moduli in each column.
std::vector<double> column_sums(const Formula& a) {
  std::vector<double> sums(a.columns);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < a.columns; ++j) sums[j] += std::abs(a.at(i, j));
    yield();
  }
  return sums;
}

double worst_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0, worse);
}

// Returns the column sums of c - a b. Only b is stored in memory.
std::vector<double> misfits(const Formula& c, const Formula& a, const Formula& b) {
  std::vector<Complex> right;
  for (std::size_t k = 0; k < b.rows; ++k) {
    for (std::size_t j = 0; j < b.columns; ++j) right.push_back(b.at(k, j));
  }
  std::vector<double> sums(c.columns);
  std::vector<Complex> row(c.columns);
  for (std::size_t i = 0; i < c.rows; ++i) {
    std::ranges::fill(row, 0);
    for (std::size_t k = 0; k < a.columns; ++k) {
      const Complex factor = a.at(i, k);
      for (std::size_t j = 0; j < c.columns; ++j) row[j] += factor * right[k * c.columns + j];
    }
    for (std::size_t j = 0; j < c.columns; ++j) sums[j] += std::abs(c.at(i, j) - row[j]);
    yield();
  }
  return sums;
}

double ratio_of_solution(const Formula& a, double norm, const Formula& x, const Formula& b) {
  std::vector<double> ratios = misfits(b, a, x);
  const std::vector<double> sizes = column_sums(x);
  for (std::size_t j = 0; j < x.columns; ++j) {
    ratios[j] = quotient(ratios[j], norm * sizes[j]) / (kEpsilon / 2);
  }
  return worst_of(ratios);
}

double ratio_of_values(const Formula& a, double norm, const Formula& values) {
  Complex firsts;
  Complex squares;
  for (std::size_t i = 0; i < a.rows; ++i) {
    firsts += a.at(i, i) - values.at(0, i);
    for (std::size_t j = 0; j < a.rows; ++j) squares += a.at(i, j) * a.at(j, i);
    squares -= values.at(0, i) * values.at(0, i);
  }
  const double allowed = static_cast<double>(a.rows) * norm * kEpsilon;
  return worse(quotient(std::abs(firsts), allowed),
               quotient(std::abs(squares), 2 * allowed * norm));
}

// |A V - V L| / (|A| e)
double misfit_of_vectors(const LinalgProblem& problem, const Operands& one, const Formula& v) {
  const Formula a = matrix_of(problem, one.matrices);
  const double norm = worst_of(column_sums(a));
  const double scale = scale_for(norm);
  const Formula values = scaled(stored(one.results, true, 1, problem.size), scale);
  return quotient(worst_of(misfits(weighted(v, values), scaled(a, scale), v)),
                  norm * scale * kEpsilon);
}

double ratio_of_general_vectors(const LinalgProblem& problem, const Operands& one,
                                const Formula& v) {
  double ratio = misfit_of_vectors(problem, one, v) / static_cast<double>(v.rows);
  for (std::size_t j = 0; j < v.columns; ++j) {
    double length = 0;
    for (std::size_t i = 0; i < v.rows; ++i) length += squared(v.at(i, j));
    ratio = worse(ratio, std::abs(length - 1) / (static_cast<double>(v.rows) * kEpsilon));
  }
  return ratio;
}

}  // namespace

double test_ratio(const LinalgProblem& problem, const Operands& one) {
  if (problem.single) {
    Workload work(problem.with_count(1));
    work.matrices = copy_of(one.matrices);
    work.sides = copy_of(one.sides);
    work.results = copy_of(one.results);
    work.vectors = copy_of(one.vectors);
    work = work.in_precision(false);
    return test_ratio(work.problem, work.operands()) * kEpsilon /
           std::numeric_limits<float>::epsilon();
  }
  const std::size_t n = problem.size;
  const double rounding = static_cast<double>(n) * kEpsilon;
  const Formula a = matrix_of(problem, one.matrices);
  const double norm = worst_of(column_sums(a));
  if (problem.has_sides()) {
    return ratio_of_solution(a, norm, stored(one.results, problem.complex, n, problem.columns),
                             stored(one.sides, problem.complex, n, problem.columns));
  }
  if (problem.operation == Operation::kInverse) {
    const Formula x = stored(one.results, problem.complex, n, n);
    return worst_of(misfits(identity(n), x, a)) / (norm * worst_of(column_sums(x))) /
           (rounding / 2);
  }

  const double scale = scale_for(norm);
  const Formula tame = scaled(a, scale);
  const Formula values = scaled(stored(one.results, problem.has_complex_results(), 1, n), scale);
  if (!problem.vectors) return ratio_of_values(tame, norm * scale, values);
  const Formula v = stored(one.vectors, problem.has_complex_vectors(), n, n);
  if (problem.operation == Operation::kEigen) return ratio_of_general_vectors(problem, one, v);
  return worse(
      quotient(worst_of(misfits(tame, weighted(v, values), adjoint(v))), norm * scale * rounding),
      worst_of(misfits(identity(n), v, adjoint(v))) / rounding);
}

double strict_ratio(const LinalgProblem& problem, const Operands& one) {
  const Formula v = stored(one.vectors, true, problem.size, problem.size);
  return misfit_of_vectors(problem, one, v) / worst_of(column_sums(v));
}

}  // namespace ebbwork::kernels::linalg
