// What all variants of solve and inverse have in common: when a matrix counts as singular.
//
// A matrix is singular if a pivot is no more than rounding error, or if its condition reaches
// kWorstCondition. The condition is the sum of |a[i][j] x[j][i]|, where x is the inverse. If each
// element changes by a fraction e of itself, the determinant changes by up to e times that sum.
// Unlike a product of norms, it stays the same when rows or columns are scaled.
//
// A solve has no inverse to look at. So it carries one more right-hand side, the probe, whose
// elements are random multiples of the rows' sizes. Its solution gives an estimate of the
// condition.
//
// If either figure reaches kSuspectCondition, the matrix's rows are scaled alike (equilibrated) and
// it is inverted, and that inverse decides. The reason is that rows of unlike sizes lead to poor
// pivots, whose rounding errors can hide a singular matrix.
#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

// LAPACK's own tests expect answers for matrices whose condition is up to half of this.
inline constexpr double kWorstCondition = 1 / (2 * kEpsilon);

// The margin allows for those rounding errors, and for a probe that lies almost within the range of
// the matrix.
inline constexpr double kSuspectCondition = kWorstCondition / (1 << 21);

// The probe is this much smaller than the matrix, so that it is not the first to overflow.
inline constexpr double kProbeScale = 0x1p-16;

// Returns the probe's element for row i, whose largest real or imaginary part is `row_size`.
inline double probe_element(std::size_t i, double row_size) {
  std::uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  return static_cast<double>(static_cast<std::int64_t>(bits)) * (0x1p-63 * kProbeScale) * row_size;
}

template <Scalar T>
class Elimination : public Solver {
public:
  using Solver::Solver;

protected:
  struct Outcome {
    std::span<const T> pivots;          // step k took pivots[k] from column k,
    std::span<const std::size_t> rows;  // and from what was at first row rows[k]
    std::span<const T> probe_solution;  // empty for an inverse
  };

  // Is called after take_in(), and stores the results. Returns nothing if it meets a pivot of zero.
  virtual std::optional<Outcome> eliminate(const LinalgProblem& problem, const Operands& one) = 0;

  // Another kernel of the same variant.
  [[nodiscard]] virtual std::unique_ptr<Elimination> clone() const = 0;

  [[nodiscard]] double size_of_row(std::span<const T> matrix, std::size_t n, std::size_t i) const {
    return largest_in(std::as_bytes(matrix.subspan(i * n, n)));
  }

private:
  Status solve(const LinalgProblem& problem, const Operands& one, double largest) final;
  [[nodiscard]] double condition_by_inverse(std::size_t n, const Operands& one,
                                            double largest) const;
  [[nodiscard]] double condition_by_probe(std::span<const T> matrix,
                                          std::span<const T> probe_solution) const;
  bool is_singular_when_equilibrated(std::size_t n, std::span<const T> matrix, double largest);

  std::unique_ptr<Elimination> inverter_;  // for equilibrated matrices
  bool is_inverter_ = false;
};

extern template class Elimination<double>;
extern template class Elimination<Complex>;

}  // namespace ebbwork::kernels::linalg
