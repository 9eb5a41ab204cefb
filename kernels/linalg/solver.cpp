#include "ebbwork/kernels/linalg/solver.h"

#include "ebbwork/base/give_way.h"

namespace ebbwork::kernels::linalg {
namespace {

// The diagonal of |L| |U|, without the pivots. It eliminates again, as variants do not keep L.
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
    if (n > kLargeSize) give_way();
  }
  return terms;
}

}  // namespace

void Solver::run(const LinalgProblem& problem, const Operands& operands) {
  constexpr double kWorkBetweenPauses = 1e5;
  const auto between_pauses = static_cast<std::size_t>(kWorkBetweenPauses / (problem.work() + 100));
  const OperandBytes bytes = problem.bytes();
  for (std::size_t i = 0, unpaused = 0; i < problem.count; ++i) {
    const Operands one = bytes.part(operands, i, 1);
    const double largest = take_in(problem, one);
    const bool finite = std::isfinite(largest) && std::isfinite(largest_in(one.sides));
    conclude(one, finite ? solve(problem, one, largest) : Status::kNotFinite);
    if (++unpaused <= between_pauses) continue;
    give_way();
    unpaused = 0;
  }
}

void Solver::conclude(const Operands& one, Status status) const {
  if (status == Status::kOk &&
      !(std::isfinite(largest_in(one.results)) && std::isfinite(largest_in(one.vectors)))) {
    status = Status::kNotFinite;
  }
  one.statuses[0] = status;
  if (status == Status::kOk) return;
  for (const std::span<std::byte> output : {one.results, one.vectors}) {
    std::ranges::fill(array_of<double>(output), std::numeric_limits<double>::quiet_NaN());
  }
}

double Solver::largest_in(ByteView numbers) const {
  return numbers.empty() ? 0 : loops<double>().largest(array_of<const double>(numbers));
}

template <Scalar T>
bool is_singular(std::span<const T> matrix, double largest, std::span<const T> pivots,
                 std::span<const std::size_t> rows) {
  const std::size_t n = pivots.size();
  const double noise = static_cast<double>(n) * kEpsilon;
  std::vector<double> row_sizes;
  std::vector<double> terms;
  for (std::size_t k = 0; k < n; ++k) {
    if (size_of(pivots[k]) > 4 * noise * largest) continue;
    if (pivots[k] == T()) return true;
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

template bool is_singular(std::span<const double>, double, std::span<const double>,
                          std::span<const std::size_t>);
template bool is_singular(std::span<const Complex>, double, std::span<const Complex>,
                          std::span<const std::size_t>);

}  // namespace ebbwork::kernels::linalg
