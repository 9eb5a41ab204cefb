#pragma once

#include <span>
#include <vector>

namespace ebbwork::period_search {

// The normal equations of a linear least-squares problem, in plain loops.
class LeastSquares {
public:
  explicit LeastSquares(std::size_t unknowns = 0) : sums_(unknowns, Row(unknowns + 1)) {}

  // Adds one equation, which says that the unknowns, weighted by `row`, add up to `value`.
  void add(std::span<const double> row, double value);

  // Solves the equations with their diagonal multiplied by 1 + damping. Returns false if the system
  // is singular, which is when a pivot is no larger than `least_pivot` times its entry of the
  // diagonal.
  [[nodiscard]] bool solve(double damping, std::span<double> solution,
                           double least_pivot = 0) const;

private:
  using Row = std::vector<double>;

  std::vector<Row> sums_;  // the upper triangle, with the right-hand side as a last column
};

}  // namespace ebbwork::period_search
