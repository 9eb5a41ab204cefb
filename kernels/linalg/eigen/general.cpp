#include "kernels/linalg/eigen/general.h"

#include <numeric>

#include "kernels/linalg/eigen/schur.h"
#include "kernels/linalg/eigen/vectors.h"
#include "kernels/linalg/residuals.h"
#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {
namespace {

template <Scalar T>
class GeneralSweeps : public Solver {
public:
  using Solver::Solver;

private:
  // Balancing makes most eigenvalues more accurate, but undoing it can spoil the vectors.
  Status solve(const LinalgProblem& problem, const Operands& one, double largest) override {
    constexpr double kGoodRatio = kWorstRatio / 2;
    n_ = problem.size;
    isolate(array_of<const T>(one.matrices));
    const Status status = attempt(problem, one, largest, true);
    const bool balanced = std::ranges::count(weights_, 1) != std::ssize(weights_);
    if (!problem.vectors || !balanced) return status;
    if (status == Status::kOk && strict_ratio(problem, one) < kGoodRatio) return status;
    return attempt(problem, one, largest, false);
  }

  Status attempt(const LinalgProblem& problem, const Operands& one, double largest,
                 bool balancing) {
    a_.reset(n_, n_);
    for (std::size_t i = 0; i < n_; ++i) {
      const T* const row = &array_of<const T>(one.matrices)[origins_[i] * n_];
      for (std::size_t j = 0; j < n_; ++j) a_[i][j] = row[origins_[j]];
    }
    const double first_scale = rescale(largest);
    weights_.assign(n_, 1);
    for (int round = 0; balancing && round < 100; ++round) balancing = balance();
    const double second_scale =
        rescale(largest_in(std::as_bytes(std::span(a_[0], n_ * a_.stride()))));
    if (!schur_.decompose(a_, n_, problem.vectors ? &z_ : nullptr, problem.patience * n_)) {
      return Status::kNotConverged;
    }

    read_values();
    if (problem.vectors) triangulate();
    for (std::size_t i = 0; i < n_; ++i) {
      array_of<Complex>(one.results)[i] = values_[order_[i]] / second_scale / first_scale;
      if (problem.vectors)
        store_column<Complex>(vector_for(order_[i]), array_of<Complex>(one.vectors), i);
    }
    return Status::kOk;
  }

  // Orders the rows and the columns so that as many eigenvalues as possible stand on the diagonal
  // from the start. Those then come out exact, as all of a triangle's do.
  void isolate(std::span<const T> matrix) {
    origins_.resize(n_);
    std::iota(origins_.begin(), origins_.end(), 0);
    for (std::span<std::size_t> open = origins_; !open.empty();) {
      const auto alone = [&](std::size_t k, std::size_t own_stride, std::size_t other_stride) {
        return std::ranges::all_of(open, [&](std::size_t other) {
          return other == k || matrix[k * own_stride + other * other_stride] == T();
        });
      };
      const auto found = std::ranges::find_if(
          open, [&](std::size_t k) { return alone(k, n_, 1) || alone(k, 1, n_); });
      if (found == open.end()) return;
      const bool to_the_end = alone(*found, n_, 1);
      std::swap(*found, to_the_end ? open.back() : open.front());
      open = open.subspan(to_the_end ? 0 : 1, open.size() - 1);
      if (n_ > kLargeSize) yield();
    }
  }

  double rescale(double largest) {
    const double scale = scale_for(largest);
    for (T& value : std::span(a_[0], n_ * a_.stride())) value *= scale;
    return scale;
  }

  // Does one round of scaling by powers of two, to make each row as long as its column. Returns
  // true if it changed anything.
  bool balance() {
    bool changed = false;
    for (std::size_t k = 0; k < n_; ++k) {
      double row = 0;
      double column = 0;
      for (std::size_t i = 0; i < n_; ++i) {
        row += size_of(a_[k][i]);
        column += size_of(a_[i][k]);
      }
      if (row == 0 || column == 0) continue;
      const double weight = std::ldexp(1, (std::ilogb(row) - std::ilogb(column)) / 2);
      if (weight == 1 || std::abs(std::ilogb(weights_[k] * weight)) > 400) continue;
      const T diagonal = a_[k][k];
      for (std::size_t i = 0; i < n_; ++i) {
        a_[k][i] /= weight;
        a_[i][k] *= weight;
      }
      a_[k][k] = diagonal;
      weights_[k] *= weight;
      changed = true;
    }
    return changed;
  }

  [[nodiscard]] bool starts_block(std::size_t k) const { return k + 1 < n_ && a_[k + 1][k] != T(); }

  void read_values() {
    values_.resize(n_);
    for (std::size_t k = 0; k < n_; ++k) {
      values_[k] = a_[k][k];
      if (!starts_block(k)) continue;
      const Pair pair = Pair::of(a_, k);
      values_[k] = pair.first;
      values_[++k] = pair.second;
    }
    order_.resize(n_);
    std::iota(order_.begin(), order_.end(), 0);
    // The key includes a little of the imaginary part, so that rounding does not decide the order
    // of values that have the same real part.
    std::ranges::sort(order_, {}, [this](std::size_t i) {
      return std::tuple(values_[i].real() + 0x1p-20 * values_[i].imag(), values_[i].imag(), i);
    });
  }

  // Removes the 2 by 2 blocks from the diagonal by complex rotations, which leaves a triangle.
  void triangulate() {
    triangle_.reset(n_, n_);
    basis_.reset(n_, n_);
    for (std::size_t i = 0; i < n_; ++i) {
      std::copy_n(a_[i], n_, triangle_[i]);
      std::copy_n(z_[i], n_, basis_[i]);
    }
    const Loops<Complex>& fast = loops<Complex>();
    for (std::size_t k = 0; k < n_; ++k) {
      if (!starts_block(k)) continue;
      Complex lead = Pair::of(a_, k).lead;
      const auto rotation = Rotation<Complex>::zeroing(lead, a_[k + 1][k]);
      fast.rotate_rows(triangle_, k, padded<Complex>({k, n_}), rotation);
      fast.rotate_columns(triangle_, {0, k + 2}, k, rotation.for_columns());
      fast.rotate_rows(basis_, k, padded<Complex>({0, n_}), rotation.for_columns());
    }
  }

  // For a real matrix, a real eigenvalue gets a real vector, and conjugate eigenvalues get
  // conjugate vectors.
  std::span<const Complex> vector_for(std::size_t k) {
    const bool real = !kIsComplex<T> && values_[k].imag() == 0;
    const bool mirrored = !kIsComplex<T> && !real && !starts_block(k);
    if (mirrored) --k;
    work_.reset(2, n_);
    substitute(k, work_[0]);
    loops<Complex>().subtract_lines(basis_.lines(), {0, k + 1}, padded<Complex>({0, n_}), work_[0],
                                    work_[1]);
    const std::span vector(work_[0], n_);
    for (std::size_t i = 0; i < n_; ++i) vector[origins_[i]] = work_[1][i] * weights_[i];
    normalise(vector);
    if (real || mirrored) {
      for (Complex& value : vector) value.imag(real ? 0 : -value.imag());
    }
    if (real) normalise(vector);
    if (n_ > kLargeSize) yield();
    return vector;
  }

  // Finds eigenvector k of the triangular matrix. A repeated eigenvalue is moved by a rounding
  // error, to avoid dividing by zero.
  void substitute(std::size_t k, Complex* x) const {
    const double least_gap = std::max(kEpsilon * size_of(values_[k]), 1e-150);
    x[k] = 1;
    for (std::size_t i = k; i-- > 0;) {
      loops<Complex>().subtract_dots(triangle_.lines(), {i, i + 1}, {i + 1, k + 1}, x, x);
      const Complex gap = values_[i] - values_[k];
      x[i] /= size_of(gap) < least_gap ? least_gap : gap;
      if (size_of(x[i]) < 1e100) continue;
      const double scale = scale_for(size_of(x[i]));
      for (std::size_t j = i; j <= k; ++j) x[j] *= scale;
    }
  }

  std::size_t n_ = 0;
  Schur<T> schur_{loops<T>()};
  Sheet<T> a_;
  Sheet<T> z_;
  std::vector<std::size_t> origins_;  // the original index of each row and column
  std::vector<double> weights_;       // the scale factors from balancing
  std::vector<Complex> values_;       // as they lie on the diagonal
  std::vector<std::size_t> order_;
  Sheet<Complex> triangle_;
  Sheet<Complex> basis_;  // one vector in each row
  Sheet<Complex> work_;
};

}  // namespace

KernelPointer make_general(const LinalgProblem& problem, Toolkit toolkit) {
  return make_for<GeneralSweeps>(problem, toolkit);
}

}  // namespace ebbwork::kernels::linalg
