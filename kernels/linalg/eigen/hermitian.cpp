#include "kernels/linalg/eigen/hermitian.h"

#include <array>
#include <numeric>

#include "kernels/linalg/eigen/vectors.h"
#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {
namespace {

// The matrix times `scale` is Q T Q*, where T is real and tridiagonal.
template <Scalar T>
class Tridiagonal {
public:
  std::vector<double> diagonal;
  std::vector<double> beside;  // [i] joins rows i and i + 1
  double scale = 1;

  // Works from the last row up. Each pass over the matrix ends one reflection and begins the next.
  void reduce(std::span<const T> matrix, std::size_t n, const Loops<T>& loops) {
    load(matrix, n, loops);
    work_.reset(4, n);
    T* const u = work_[0];
    T* const w = work_[1];
    T* const lower = work_[2];
    T* const upper = work_[3];
    for (std::size_t k = n - 1; k > 0; --k) {
      T* const x = a_[k];
      const T u_k = conjugate(u[k]);
      const T w_k = conjugate(w[k]);
      for (std::size_t j = 0; j < k; ++j) x[j] = conjugate(x[j] - u_k * w[j] - w_k * u[j]);
      const T kept = make_reflector(std::span(x, k), k - 1);
      const T phase = phase_of(kept);
      beside[k - 1] = std::real(kept * conjugate(phase));
      phases_[k - 1] = phase_of(phases_[k] * phase);

      std::fill_n(upper, k, T());
      loops.take_step(a_, k, {u, w, x, lower, upper});
      double half = 0;
      for (std::size_t i = 0; i < k; ++i) {
        w[i] = conjugate(lower[i] + diagonal[i] * x[i]) + upper[i];
        half += std::real(w[i] * x[i]) / 2;
      }
      for (std::size_t i = 0; i < k; ++i) {
        u[i] = conjugate(x[i]);
        w[i] -= half * u[i];
        diagonal[i] -= 2 * std::real(x[i] * w[i]);
      }
      if (k > kLargeSize) yield();
    }
  }

  // Row i of `vectors` becomes Q times row i of `real_vectors`.
  void transform(const Sheet<double>& real_vectors, Sheet<T>& vectors, const Loops<T>& loops) {
    constexpr std::size_t kRowsInCache = 12;
    const std::size_t n = diagonal.size();
    vectors.reset(n, n);
    conjugates_.reset(n, n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) vectors[i][j] = phases_[j] * real_vectors[i][j];
      std::transform(a_[i], a_[i] + i, conjugates_[i], conjugate<T>);
    }
    T* const dots = work_[0];
    for (std::size_t first = 0; first < n; first += kRowsInCache) {
      const Range rows{first, std::min(first + kRowsInCache, n)};
      for (std::size_t k = 2; k < n; ++k) {
        std::fill(dots + rows.begin, dots + rows.end, T());
        loops.subtract_dots(vectors.lines(), rows, padded<T>({0, k}), conjugates_[k], dots);
        loops.add_outer(vectors, rows, padded<T>({0, k}), dots, a_[k]);
      }
      if (n > kLargeSize) yield();
    }
  }

private:
  void load(std::span<const T> matrix, std::size_t n, const Loops<T>& loops) {
    a_.reset(n, n);
    diagonal.resize(n);
    beside.assign(n, 0);
    phases_.assign(n, 1);
    double largest = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const auto left = array_of<const double>(std::as_bytes(matrix.subspan(i * n, i)));
      largest = std::max({largest, loops.largest(left), std::abs(std::real(matrix[i * n + i]))});
    }
    scale = scale_for(largest);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j) a_[i][j] = matrix[i * n + j] * scale;
      diagonal[i] = std::real(matrix[i * n + i]) * scale;
    }
  }

  Sheet<T> a_;  // row k ends as the reflector that cleared it
  Sheet<T> conjugates_;
  Sheet<T> work_;
  std::vector<T> phases_;  // Q is the reflectors times this diagonal
};

template <Scalar T>
class HermitianSweeps : public Solver {
public:
  using Solver::Solver;

private:
  Status solve(const LinalgProblem& problem, const Operands& one, double /*largest*/) override {
    const std::size_t n = problem.size;
    t_.reduce(array_of<const T>(one.matrices), n, loops<T>());
    if (problem.vectors) real_vectors_.reset_to_identity(n);
    for (std::size_t last = n - 1, sweeps = 0; last > 0;) {
      std::size_t first = last;
      while (first > 0 && !splits_after(first - 1)) --first;
      if (first == last) {
        --last;
        if (n > kLargeSize) yield();
        continue;
      }
      if (++sweeps > problem.patience * n) return Status::kNotConverged;
      if (first > 0) t_.beside[first - 1] = 0;
      sweep(first, last, problem.vectors);
    }

    order_.resize(n);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [this](std::size_t i) { return std::pair(t_.diagonal[i], i); });
    if (problem.vectors) t_.transform(real_vectors_, vectors_, loops<T>());
    for (std::size_t i = 0; i < n; ++i) {
      array_of<double>(one.results)[i] = t_.diagonal[order_[i]] / t_.scale;
      if (!problem.vectors) continue;
      const std::span vector(vectors_[order_[i]], n);
      normalise(vector);
      store_column<T>(vector, array_of<T>(one.vectors), i);
    }
    return Status::kOk;
  }

  [[nodiscard]] bool splits_after(std::size_t k) const {
    const double neighbours = std::abs(t_.diagonal[k]) + std::abs(t_.diagonal[k + 1]);
    return std::abs(t_.beside[k]) <= kNegligible * std::max(neighbours, 1.0);
  }

  // Implicit QR, with Wilkinson's shift.
  void sweep(std::size_t first, std::size_t last, bool vectors) {
    std::vector<double>& d = t_.diagonal;
    std::vector<double>& e = t_.beside;
    const double gap = (d[last - 1] - d[last]) / 2;
    const double corner = squared(e[last - 1]);
    const double shift =
        d[last] - corner / (gap + std::copysign(std::sqrt(gap * gap + corner), gap));
    double x = d[first] - shift;
    double bulge = e[first];
    for (std::size_t k = first; k < last; ++k) {
      const auto rotation = Rotation<double>::zeroing(x, bulge);
      const auto [c, s] = rotation;
      if (k > first) e[k - 1] = x;
      const double t = s * (d[k + 1] - d[k]) + 2 * c * e[k];
      d[k] += s * t;
      d[k + 1] -= s * t;
      x = e[k] = c * t - e[k];
      if (k + 1 < last) {
        bulge = s * e[k + 1];
        e[k + 1] *= c;
      }
      if (vectors) {
        loops<double>().rotate_rows(real_vectors_, k, padded<double>({0, d.size()}), rotation);
      }
    }
  }

  Tridiagonal<T> t_;
  Sheet<double> real_vectors_;  // of the tridiagonal matrix, one in each row
  Sheet<T> vectors_;
  std::vector<std::size_t> order_;
};

template <Scalar T>
class HermitianAbreast : public Solver {
public:
  HermitianAbreast(Toolkit toolkit, SweepAbreast sweep) : Solver(toolkit), sweep_(sweep) {}

  void run(const LinalgProblem& problem, const Operands& operands) override {
    const std::size_t n = problem.size;
    const OperandBytes bytes = problem.bytes();
    for (std::size_t first = 0; first < problem.count; first += kAbreast) {
      const std::size_t count = std::min(kAbreast, problem.count - first);
      group_ = bytes.part(operands, first, count);
      lanes_.reset(2, n * kAbreast);
      Solver::run(problem.with_count(count), group_);
      const unsigned unfinished = sweep_(n, lanes_[0], lanes_[1], problem.patience * n);
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (group_.statuses[lane] != Status::kOk) continue;
        const Operands one = bytes.part(group_, lane, 1);
        const std::span<double> values = array_of<double>(one.results);
        for (std::size_t i = 0; i < n; ++i)
          values[i] = lanes_[0][i * kAbreast + lane] / scales_[lane];
        std::ranges::sort(values);
        conclude(one, (unfinished >> lane & 1) != 0 ? Status::kNotConverged : Status::kOk);
      }
      yield();
    }
  }

private:
  // This only reduces the matrix to tridiagonal form. The QR sweeps follow later, for a whole group
  // of matrices at once.
  Status solve(const LinalgProblem& problem, const Operands& one, double /*largest*/) override {
    const std::size_t lane = one.statuses.data() - group_.statuses.data();
    t_.reduce(array_of<const T>(one.matrices), problem.size, loops<T>());
    for (std::size_t i = 0; i < problem.size; ++i) {
      lanes_[0][i * kAbreast + lane] = t_.diagonal[i];
      lanes_[1][i * kAbreast + lane] = squared(t_.beside[i]);
    }
    scales_[lane] = t_.scale;
    std::ranges::fill(one.results, std::byte{});
    return Status::kOk;
  }

  SweepAbreast sweep_;
  Tridiagonal<T> t_;
  Operands group_;
  Sheet<double> lanes_;
  std::array<double, kAbreast> scales_{};
};

}  // namespace

KernelPointer make_hermitian(const LinalgProblem& problem, Toolkit toolkit) {
  return make_for<HermitianSweeps>(problem, toolkit);
}

KernelPointer make_hermitian_abreast(const LinalgProblem& problem, Toolkit toolkit,
                                     SweepAbreast sweep) {
  return make_for<HermitianAbreast>(problem, toolkit, sweep);
}

}  // namespace ebbwork::kernels::linalg
