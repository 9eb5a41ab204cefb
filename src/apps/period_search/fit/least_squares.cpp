#include "src/apps/period_search/fit/least_squares.h"

#include <cmath>

namespace ebbwork::period_search {

void LeastSquares::add(std::span<const double> row, double value) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    for (std::size_t j = i; j < row.size(); ++j) sums_[i][j] += row[i] * row[j];
    sums_[i].back() += row[i] * value;
  }
}

// The matrix is positive definite, so the elimination needs no exchange of rows.
bool LeastSquares::solve(double damping, std::span<double> solution, double least_pivot) const {
  const std::size_t n = sums_.size();
  std::vector<Row> upper = sums_;
  for (std::size_t i = 0; i < n; ++i) upper[i][i] *= 1 + damping;
  for (std::size_t k = 0; k < n; ++k) {
    if (std::abs(upper[k][k]) <= least_pivot * sums_[k][k]) return false;
    for (std::size_t i = k + 1; i < n; ++i) {
      const double multiple = upper[k][i] / upper[k][k];
      for (std::size_t j = i; j <= n; ++j) upper[i][j] -= multiple * upper[k][j];
    }
  }
  for (std::size_t i = n; i-- > 0;) {
    double rest = upper[i][n];
    for (std::size_t j = i + 1; j < n; ++j) rest -= upper[i][j] * solution[j];
    solution[i] = rest / upper[i][i];
  }
  return true;
}

}  // namespace ebbwork::period_search
