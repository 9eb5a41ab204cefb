// The Hermitian eigenproblem, with one matrix in each lane. Reflections take the matrix to a real
// tridiagonal one, and QR sweeps take that to a diagonal one.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_HERMITIAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_HERMITIAN_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_HERMITIAN_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_HERMITIAN_INL_H
#endif

#include "kernels/linalg/abreast/eigen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// Implicit QR sweeps with Wilkinson's shift. As in francis-inl.h, each lane has its own block.
template <Scalar Real>
class TridiagonalSweeps {
  using L = Lanes<Real>;
  using Reals = typename L::Reals;
  using Mask = typename L::Mask;

public:
  void shape(std::size_t n, bool vectors) {
    n_ = n;
    has_vectors_ = vectors;
    lines_.shape(n + 1, 2);
    if (vectors) vectors_.shape(n, n);
  }

  [[nodiscard]] Reals* diagonal() const { return lines_[0]; }
  [[nodiscard]] Reals* beside() const { return lines_[1]; }  // [i] joins rows i and i + 1
  [[nodiscard]] const Columns<Real>& vectors() const { return vectors_; }

  // Returns those of the `wanted` lanes that have converged.
  Mask diagonalise(Mask wanted, std::size_t most_sweeps) {
    for (std::size_t j = 0; has_vectors_ && j < n_; ++j) {
      for (std::size_t i = 0; i < n_; ++i) vectors_[j][i] = L::all(i == j ? 1 : 0);
    }
    beside()[n_ - 1] = L::all(0);
    Reals last = hn::IfThenElseZero(wanted, L::all(n_ - 1));
    for (std::size_t sweeps = 0, end = n_; true; ++sweeps) {
      const Reals first = deflate(end, last);
      end = L::greatest(last) + 1;
      if (end == 1 || sweeps == most_sweeps) return hn::And(wanted, last == L::all(0));
      sweep(end, choose(last > L::all(0), first, L::all(-1)), shift_for(end, last));
    }
  }

private:
  HWY_INLINE Reals deflate(std::size_t end, Reals& last) const {
    const Reals* const d = diagonal();
    Reals* const e = beside();
    Reals first = L::all(0);
    Reals row = L::all(end - 1);
    for (std::size_t k = end - 1; k > 0; --k, row = row - L::all(1)) {
      const Reals neighbours = hn::Max(size_of(d[k - 1]) + size_of(d[k]), L::all(1));
      const Mask splits =
          hn::And(size_of(e[k - 1]) <= L::all(L::kEpsilon / 2) * neighbours, row <= last);
      e[k - 1] = hn::IfThenZeroElse(splits, e[k - 1]);
      last = choose(hn::And(splits, last == row), row - L::all(1), last);
      first = hn::Max(first, hn::IfThenElseZero(hn::And(splits, row <= last), row));
    }
    return first;
  }

  [[nodiscard]] HWY_INLINE Reals shift_for(std::size_t end, Reals last) const {
    Reals above = L::all(0);
    Reals corner = L::all(1);
    Reals bottom = L::all(0);
    Reals row = L::all(end - 1);
    for (std::size_t k = end - 1; k > 0; --k, row = row - L::all(1)) {
      above = choose(last == row, diagonal()[k - 1], above);
      corner = choose(last == row, beside()[k - 1], corner);
      bottom = choose(last == row, diagonal()[k], bottom);
    }
    const Reals gap = (above - bottom) * L::all(0.5);
    const Reals root = hn::Sqrt(squared(gap) + squared(corner));
    return bottom - squared(corner) / choose(gap < L::all(0), gap - root, gap + root);
  }

  HWY_NOINLINE void sweep(std::size_t end, Reals first, Reals shift) const {
    Reals* const d = diagonal();
    Reals* const e = beside();
    Reals x = L::all(0);  // the element that the bulge lies below
    Reals bulge = L::all(0);
    Reals row = L::all(0);
    for (std::size_t k = 0; k + 1 < end; ++k, row = row + L::all(1)) {
      const Mask starts = first == row;
      x = choose(starts, d[k] - shift, x);
      const auto [c, s] = Rotation<Real>::zeroing(x, choose(starts, e[k], bulge));
      if (k > 0) e[k - 1] = hn::IfThenZeroElse(starts, x);
      const Reals t = hn::MulAdd(s, d[k + 1] - d[k], (c + c) * e[k]);
      d[k] = hn::MulAdd(s, t, d[k]);
      d[k + 1] = hn::NegMulAdd(s, t, d[k + 1]);
      x = e[k] = hn::MulSub(c, t, e[k]);
      bulge = s * e[k + 1];
      e[k + 1] = e[k + 1] * c;
      if (!has_vectors_) continue;
      Reals* const left = vectors_[k];
      Reals* const right = vectors_[k + 1];
      for (std::size_t i = 0, n = n_; i < n; ++i) Rotation<Real>{c, s}.turn_rows(left[i], right[i]);
    }
  }

  std::size_t n_ = 0;
  bool has_vectors_ = false;
  Columns<Real> lines_;
  Columns<Real> vectors_;
};

template <class T>
class Hermitian final : public GroupSolver<T> {
  using L = Lanes<T>;
  using Real = typename L::Real;
  using Number = typename L::Number;
  using Reals = typename L::Reals;
  using Mask = typename L::Mask;

public:
  using GroupSolver<T>::GroupSolver;

private:
  // The eigenvectors that are transformed at once.
  static constexpr std::size_t kTogether = 4;

  void prepare(const LinalgProblem& problem) override {
    n_ = problem.size;
    most_sweeps_ = problem.patience * n_;
    a_.shape(n_, n_);
    matrices_.aim_at(a_, n_, {0, n_});
    work_.shape(n_, 2);
    vectors_.shape(n_, kTogether);
    sweeps_.shape(n_, problem.vectors);
    ranks_.resize(n_);
  }

  Mask solve(const Operands& group) override {
    const Mask is_finite = hn::IsFinite(matrices_.copy(group.matrices, group.statuses.size()));
    Reals squares = L::all(0);
    for (std::size_t j = 0; j < n_; ++j) {
      Reals part = squared(real_part(a_[j][j]));
      for (std::size_t i = j + 1; i < n_; ++i) part = part + squared(a_[j][i]);
      squares = squares + part;
    }
    const Reals scale = scale_for(hn::Sqrt(squares * L::all(1.0 / static_cast<double>(n_))));
    for (std::size_t j = 0; j < n_; ++j) {
      sweeps_.diagonal()[j] = real_part(a_[j][j]) * scale;
      for (std::size_t i = j + 1; i < n_; ++i) a_[j][i] = a_[j][i] * scale;
    }
    reduce();
    const Mask solved =
        sweeps_.diagonalise(hn::And(is_finite, is_moderate<T>(squares)), most_sweeps_);
    store_values(group, reciprocal(scale));
    for (std::size_t j = 0; !group.vectors.empty() && j < n_; j += kTogether) {
      transform_vectors(j);
      for (std::size_t c = 0; c < kTogether && j + c < n_; ++c) store_vector(group, c, j + c);
    }
    return solved;
  }

  // Column k ends as the reflector that cleared it. The reflectors times the diagonal matrix in
  // work_[1] make up the whole transformation.
  HWY_NOINLINE void reduce() const {
    const std::size_t n = n_;
    Reals* const d = sweeps_.diagonal();
    Number* const w = work_[0];
    Number* const phases = work_[1];
    phases[0] = L::number(L::all(1));
    for (std::size_t k = 1; k < n; ++k) {
      Number* const u = a_[k - 1];
      const Number kept = make_reflector<T>(u + k, n - k);
      sweeps_.beside()[k - 1] = hn::Sqrt(squared(kept));
      phases[k] = phase_of(phases[k - 1] * kept);
      if (k + 1 == n) break;

      for (std::size_t i = k; i < n; ++i) w[i] = u[i] * d[i];
      std::size_t j = k;
      for (; j + 2 <= n; j += 2) multiply_columns(j, u, w);
      Reals half = L::all(0);
      for (std::size_t i = k; i < n; ++i) half = half + real_part(conjugate(u[i]) * w[i]);
      for (std::size_t i = k; i < n; ++i) w[i] = w[i] - u[i] * (half * L::all(0.5));
      for (j = k; j < n; ++j) {
        const Number u_j = conjugate(u[j]);
        const Number w_j = conjugate(w[j]);
        d[j] = hn::NegMulAdd(L::all(2), real_part(u[j] * w_j), d[j]);
        Number* const column = a_[j];
        for (std::size_t i = j + 1; i < n; ++i)
          column[i] = minus_product(minus_product(column[i], u[i], w_j), w[i], u_j);
      }
    }
  }

  // Adds to w the share of the matrix times u that comes from columns j and j + 1 below the
  // diagonal, and from their mirror images.
  HWY_INLINE void multiply_columns(std::size_t j, const Number* u, Number* w) const {
    const std::array<const Number*, 2> columns = {a_[j], a_[j + 1]};
    const std::array<Number, 2> weights = {u[j], u[j + 1]};
    std::array<Number, 2> dots = {plus_inner_product(w[j], columns[0][j + 1], weights[1]),
                                  plus_product(w[j + 1], columns[0][j + 1], weights[0])};
    for (std::size_t i = j + 2, n = n_; i < n; ++i) {
      Number sum = w[i];
      unrolled<2>([&](std::size_t c) HWY_ATTR {
        sum = plus_product(sum, columns[c][i], weights[c]);
        dots[c] = plus_inner_product(dots[c], columns[c][i], u[i]);
      });
      w[i] = sum;
    }
    w[j] = dots[0];
    w[j + 1] = dots[1];
  }

  // Returns x divided by its modulus, or 1 if x is negligible.
  static HWY_INLINE Number phase_of(Number x) {
    return choose(size_of(x) < L::all(kTiny<T>), L::number(L::all(1)),
                  x * reciprocal(hn::Sqrt(squared(x))));
  }

  HWY_INLINE void store_values(const Operands& group, Reals scale) {
    const Reals* const d = sweeps_.diagonal();
    const auto is_before = [d](std::size_t i, std::size_t j) HWY_ATTR { return d[i] < d[j]; };
    const std::span results = array_of<Real>(group.results);
    for (std::size_t i = 0; i < n_; ++i) {
      ranks_[i] = rank_of<T>(i, n_, is_before);
      const auto values = L::each(without_negative_zeros(d[i] * scale));
      for (std::size_t lane = 0; lane < group.statuses.size(); ++lane)
        results[lane * n_ + ranks_[i][lane]] = values[lane];
    }
  }

  // Takes the tridiagonal matrix's eigenvectors from number j on to the matrix's own.
  HWY_NOINLINE void transform_vectors(std::size_t j) const {
    const std::size_t n = n_;
    std::array<Number*, kTogether> vectors{};
    unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
      vectors[c] = vectors_[c];
      const Reals* const from = sweeps_.vectors()[std::min(j + c, n - 1)];
      for (std::size_t i = 0; i < n; ++i) vectors[c][i] = work_[1][i] * from[i];
    });
    for (std::size_t k = n - 1; k-- > 1;) {
      const Number* const u = a_[k - 1];
      std::array<Number, kTogether> dots;
      dots.fill(L::zero());
      for (std::size_t i = k; i < n; ++i) {
        unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
          dots[c] = plus_inner_product(dots[c], u[i], vectors[c][i]);
        });
      }
      for (std::size_t i = k; i < n; ++i) {
        const Number own = u[i];
        unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
          vectors[c][i] = minus_product(vectors[c][i], own, dots[c]);
        });
      }
    }
  }

  // Stores column c of vectors_ as eigenvector j, in the form that normalise() gives.
  HWY_INLINE void store_vector(const Operands& group, std::size_t c, std::size_t j) const {
    const std::size_t n = n_;
    Number* const vector = vectors_[c];
    Reals sum = L::all(0);
    Reals most = L::all(0);
    for (std::size_t i = 0; i < n; ++i) {
      sum = sum + squared(vector[i]);
      most = hn::Max(most, squared(vector[i]));
    }
    Number lead = L::zero();
    Reals place = L::all(0);
    for (std::size_t i = n; i-- > 0;) {
      const Mask leads = squared(vector[i]) >= most * L::all(L::kSingle ? 1 - 1e-6 : 1 - 1e-9);
      lead = choose(leads, vector[i], lead);
      place = choose(leads, L::all(i), place);
    }
    const Number factor = conjugate(lead) * reciprocal(hn::Sqrt(squared(lead) * sum));
    for (std::size_t i = 0; i < n; ++i) {
      const Number value = vector[i] * factor;
      vector[i] =
          without_negative_zeros(choose(place == L::all(i), L::number(real_part(value)), value));
    }
    for (std::size_t lane = 0; lane < group.statuses.size(); ++lane) {
      T* const column = &array_of<T>(group.vectors)[lane * n * n + ranks_[j][lane]];
      for (std::size_t i = 0; i < n; ++i) column[i * n] = vectors_.at(i, c, lane);
    }
  }

  std::size_t n_ = 0;
  std::size_t most_sweeps_ = 0;
  Columns<T> a_;
  Interleaver<T> matrices_;
  Columns<T> work_;
  Columns<T> vectors_;
  TridiagonalSweeps<Real> sweeps_;
  std::vector<typename L::Indices> ranks_;  // of each eigenvalue
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
