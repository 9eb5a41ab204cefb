#include "kernels/linalg/elimination.h"

#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {
namespace {

// Returns the diagonal of |L| |U|, without the pivots. It has to eliminate again, because the
// variants do not keep L.
template <Scalar T>
std::vector<double> cancelled_terms(std::span<const T> matrix, std::span<const T> pivots,
                                    std::span<const std::size_t> rows) {
  const std::size_t n = pivots.size();
  std::vector<T> a(n * n);
  std::vector<double> terms(n);
  for (std::size_t i = 0; i < n; ++i) {
    T* const row = std::copy_n(&matrix[rows[i] * n], n, &a[i * n]) - n;
    for (std::size_t k = 0; k < i; ++k) {
      const T multiplier = Divisor(pivots[k]).into(row[k]);
      for (std::size_t j = k + 1; j < n; ++j) row[j] -= multiplier * a[k * n + j];
      terms[i] += size_of(multiplier * a[k * n + i]);
    }
    if (n > kLargeSize) yield();
  }
  return terms;
}

// Returns whether elimination met a pivot that is no more than rounding error. Such a pivot is
// under n times epsilon times each of three scales, which are tested from the cheapest to the
// dearest. The first is the largest element. The second is 1, once every row and then every column
// has been scaled to 1. The third is the sum of the terms that cancelled to leave the pivot.
template <Scalar T>
bool has_negligible_pivot(std::span<const T> matrix, double largest, std::span<const T> pivots,
                          std::span<const std::size_t> rows) {
  const std::size_t n = pivots.size();
  const double noise = static_cast<double>(n) * kEpsilon;
  std::vector<double> row_sizes;
  std::vector<double> terms;
  for (std::size_t k = 0; k < n; ++k) {
    if (size_of(pivots[k]) > 4 * noise * largest) continue;
    for (std::size_t i = row_sizes.size(); i < n; ++i) {
      row_sizes.push_back(size_of(std::ranges::max(matrix.subspan(i * n, n), {}, size_of<T>)));
    }
    double column_size = 0;
    for (std::size_t i = 0; i < n; ++i) {
      column_size = std::max(column_size, size_of(matrix[i * n + k]) / row_sizes[i]);
    }
    if (size_of(pivots[k]) / row_sizes[rows[k]] > noise * column_size) continue;
    if (terms.empty()) terms = cancelled_terms(matrix, pivots, rows);
    if (size_of(pivots[k]) <= noise * terms[k]) return true;
  }
  return false;
}

}  // namespace

template <Scalar T>
Status Elimination<T>::solve(const LinalgProblem& problem, const Operands& one, double largest) {
  const auto matrix = array_of<const T>(one.matrices);
  const std::optional<Outcome> outcome = eliminate(problem, one);
  if (!outcome) return Status::kSingular;
  if (!is_inverter_ && has_negligible_pivot(matrix, largest, outcome->pivots, outcome->rows)) {
    return Status::kSingular;
  }
  const double condition = problem.has_sides() ? condition_by_probe(matrix, outcome->probe_solution)
                                               : condition_by_inverse(problem.size, one, largest);
  if (condition < kSuspectCondition) return Status::kOk;
  if (!problem.has_sides()) {
    if (!std::isfinite(largest_in(one.results))) return Status::kNotFinite;
    if (!(condition < kWorstCondition)) return Status::kSingular;
  }
  const bool singular =
      !is_inverter_ && is_singular_when_equilibrated(problem.size, matrix, largest);
  return singular ? Status::kSingular : Status::kOk;
}

// This function and the next first compute a cheap upper bound on the condition. They return that
// bound if it is under kSuspectCondition.
template <Scalar T>
double Elimination<T>::condition_by_inverse(std::size_t n, const Operands& one,
                                            double largest) const {
  const double rough = static_cast<double>(n * n) * (largest * largest_in(one.results));
  if (rough < kSuspectCondition) return rough;
  const auto matrix = array_of<const T>(one.matrices);
  const auto inverse = array_of<const T>(one.results);
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      const T term = matrix[i * n + j] * inverse[j * n + i];
      sum += kIsComplex<T> ? std::sqrt(squared(term)) : size_of(term);
    }
    if (n > kLargeSize) yield();
  }
  return sum;
}

// Estimates the condition from the probe's solution. For each equation it divides the sum of the
// terms' sizes by the row's size, and it adds up those ratios.
template <Scalar T>
double Elimination<T>::condition_by_probe(std::span<const T> matrix,
                                          std::span<const T> probe_solution) const {
  const std::size_t n = probe_solution.size();
  const double rough =
      static_cast<double>(n * n) * largest_in(std::as_bytes(probe_solution)) / kProbeScale;
  if (rough < kSuspectCondition) return rough;
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    double terms = 0;
    for (std::size_t j = 0; j < n; ++j) {
      terms += size_of(matrix[i * n + j]) * size_of(probe_solution[j]);
    }
    sum += terms / size_of_row(matrix, n, i);
    if (n > kLargeSize) yield();
  }
  return sum / kProbeScale;
}

// Rows are scaled up to the largest, so that no element underflows. The bounds on that size leave
// room for the inverse of a tiny matrix, and for growth in a huge one.
template <Scalar T>
bool Elimination<T>::is_singular_when_equilibrated(std::size_t n, std::span<const T> matrix,
                                                   double largest) {
  Workload work({Operation::kInverse, kIsComplex<T>, n, 1});
  work.matrices.resize(matrix.size_bytes());
  const std::span<T> scaled = array_of<T>(std::span(work.matrices));
  for (std::size_t i = 0; i < n; ++i) {
    const double scale = std::min(
        scale_for(size_of_row(matrix, n, i)) / scale_for(std::clamp(largest, 1.0, 0x1p800)),
        0x1p1023);
    for (std::size_t j = 0; j < n; ++j) scaled[i * n + j] = matrix[i * n + j] * scale;
  }
  if (!inverter_) {
    inverter_ = clone();
    inverter_->is_inverter_ = true;
  }
  inverter_->run(work.problem, work.operands());
  return work.statuses[0] == Status::kSingular;
}

template class Elimination<double>;
template class Elimination<Complex>;

}  // namespace ebbwork::kernels::linalg
