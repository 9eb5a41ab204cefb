// The eigenvalues of general matrices, with one matrix in each lane.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_GENERAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_GENERAL_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_GENERAL_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_GENERAL_INL_H
#endif

#include "kernels/linalg/abreast/francis-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

template <class T>
class GeneralValues final : public GroupSolver<T> {
  using L = Lanes<T>;
  using Number = typename L::Number;
  using Reals = typename L::Reals;
  using Mask = typename L::Mask;

public:
  using GroupSolver<T>::GroupSolver;

private:
  // The columns that a reflection takes at once.
  static constexpr std::size_t kTogether = 4;

  void prepare(const LinalgProblem& problem) override {
    n_ = problem.size;
    most_sweeps_ = problem.patience * n_;
    a_.shape(n_ + Francis<T>::kMargin, n_ + Francis<T>::kMargin);
    matrices_.aim_at(a_, n_, {0, n_});
    work_.shape(n_ + kTogether, 2);
    values_.shape(n_, 1);
  }

  Mask solve(const Operands& group) override {
    const Reals squares = matrices_.copy(group.matrices, group.statuses.size());
    const Mask is_in_range = is_moderate<T>(squares);
    const Reals scale = scale_for(hn::Sqrt(squares) * L::all(1.0 / static_cast<double>(n_)));
    const Mask is_balanced = rescale(is_in_range, scale);
    reduce_to_hessenberg();
    const Mask solved = francis_.reduce(a_, n_, hn::And(is_in_range, is_balanced), most_sweeps_);
    read_values();
    store_values(group, reciprocal(scale));
    return solved;
  }

  // Other lanes become zeros, so that no NaN gets into the margins. Returns the lanes that would
  // gain nothing from the permutation or the balancing of GeneralSweeps.
  HWY_INLINE Mask rescale(Mask lanes, Reals scale) const {
    const Reals most_ratio = L::all(8);
    Number* const rows = work_[0];
    Number* const columns = work_[1];
    for (std::size_t i = 0; i < n_; ++i) rows[i] = L::zero();
    for (std::size_t j = 0; j < n_; ++j) {
      Reals sum = L::all(0);
      for (std::size_t i = 0; i < n_; ++i) {
        const Number value = a_[j][i] = choose(lanes, a_[j][i] * scale, L::zero());
        if (i == j) continue;
        sum = sum + size_of(value);
        rows[i] = L::number(real_part(rows[i]) + size_of(value));
      }
      columns[j] = L::number(sum);
    }
    for (std::size_t k = 0; k < n_; ++k) {
      const Reals less = hn::Min(real_part(rows[k]), real_part(columns[k]));
      const Reals more = hn::Max(real_part(rows[k]), real_part(columns[k]));
      const Reals own = size_of(a_[k][k]);
      lanes = hn::And(lanes, hn::And(less > L::all(0), more + own < most_ratio * (less + own)));
    }
    return lanes;
  }

  // Each reflection 1 - u u* takes two passes. The first applies it from the left, and sums the
  // columns times u. The second applies it from the right, with those sums.
  HWY_NOINLINE void reduce_to_hessenberg() const {
    const std::size_t n = n_;
    Number* const u = work_[0];
    Number* const sums = work_[1];
    for (std::size_t i = 0; i < kTogether; ++i) u[n + i] = L::zero();
    for (std::size_t k = 1; k + 1 < n; ++k) {
      for (std::size_t i = k; i < n; ++i) {
        u[i] = a_[k - 1][i];
        a_[k - 1][i] = L::zero();
      }
      a_[k - 1][k] = make_reflector<T>(u + k, n - k);
      for (std::size_t i = 0; i < n; ++i) sums[i] = L::zero();
      std::size_t j = k;
      for (; j < n; j += kTogether) reflect_from_left(k, j);
      // The last columns are still in the cache.
      for (; j > k; j -= kTogether) reflect_from_right(j - kTogether);
    }
  }

  HWY_INLINE void reflect_from_left(std::size_t k, std::size_t j) const {
    const std::size_t n = n_;
    const Number* const u = work_[0];
    Number* const sums = work_[1];
    std::array<Number*, kTogether> columns{};
    std::array<Number, kTogether> dots;
    std::array<Number, kTogether> weights;
    unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
      columns[c] = a_[j + c];
      dots[c] = L::zero();
      weights[c] = u[j + c];
    });
    for (std::size_t i = k; i < n; ++i) {
      unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
        dots[c] = plus_inner_product(dots[c], u[i], columns[c][i]);
      });
    }
    for (std::size_t i = 0; i < k; ++i) {
      Number sum = sums[i];
      unrolled<kTogether>([&](std::size_t c)
                              HWY_ATTR { sum = plus_product(sum, columns[c][i], weights[c]); });
      sums[i] = sum;
    }
    for (std::size_t i = k; i < n; ++i) {
      Number sum = sums[i];
      const Number own = u[i];
      unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
        const Number value = columns[c][i] = minus_product(columns[c][i], own, dots[c]);
        sum = plus_product(sum, value, weights[c]);
      });
      sums[i] = sum;
    }
  }

  HWY_INLINE void reflect_from_right(std::size_t j) const {
    const Number* const sums = work_[1];
    std::array<Number*, kTogether> columns{};
    std::array<Number, kTogether> weights;
    unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
      columns[c] = a_[j + c];
      weights[c] = conjugate(work_[0][j + c]);
    });
    for (std::size_t i = 0, n = n_; i < n; ++i) {
      const Number sum = sums[i];
      unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
        columns[c][i] = minus_product(columns[c][i], sum, weights[c]);
      });
    }
  }

  HWY_INLINE void read_values() const {
    Complexes<Reals>* const values = values_[0];
    values[0] = as_complex(a_[0][0]);
    for (std::size_t k = 1; k < n_; ++k) {
      const auto pair = eigenvalues_of<T>(a_[k - 1][k - 1], a_[k][k - 1], a_[k - 1][k], a_[k][k]);
      const Mask is_block = size_of(a_[k - 1][k]) > L::all(0);
      values[k - 1] = choose(is_block, pair[0], values[k - 1]);
      values[k] = choose(is_block, pair[1], as_complex(a_[k][k]));
    }
  }

  // In the order of GeneralSweeps.
  HWY_INLINE void store_values(const Operands& group, Reals scale) const {
    Complexes<Reals>* const values = values_[0];
    const auto is_before = [values](std::size_t i, std::size_t j) HWY_ATTR {
      const Reals own = hn::MulAdd(values[i].im, L::all(0x1p-20), values[i].re);
      const Reals other = hn::MulAdd(values[j].im, L::all(0x1p-20), values[j].re);
      return hn::Or(own < other, hn::And(own == other, values[i].im < values[j].im));
    };
    for (std::size_t i = 0; i < n_; ++i) values[i] = without_negative_zeros(values[i] * scale);
    const std::span results = array_of<ComplexOf<T>>(group.results);
    for (std::size_t i = 0; i < n_; ++i) {
      const auto ranks = rank_of<T>(i, n_, is_before);
      for (std::size_t lane = 0; lane < group.statuses.size(); ++lane)
        results[lane * n_ + ranks[lane]] = values_.at(i, 0, lane);
    }
  }

  std::size_t n_ = 0;
  std::size_t most_sweeps_ = 0;
  Columns<T> a_;
  Interleaver<T> matrices_;
  Columns<T> work_;
  Francis<T> francis_;
  Columns<ComplexOf<T>> values_;
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
