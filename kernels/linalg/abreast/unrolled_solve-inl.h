// Gaussian elimination with partial pivoting for small systems, with one in each lane.
//
// Each step has its own code, with no loop over the rows. A column stays in registers while its
// rows are swapped and updated, so that a step loads and stores each element once.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_UNROLLED_SOLVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_UNROLLED_SOLVE_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_UNROLLED_SOLVE_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_UNROLLED_SOLVE_INL_H
#endif

#include "kernels/linalg/abreast/augmented-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// With AVX2, the tiled code is about as fast at 16 rows.
inline constexpr std::size_t kMostUnrolledRows = 12;

template <Scalar T>
class UnrolledSolve final : public GroupSolver<T> {
  using L = Lanes<T>;
  using Number = typename L::Number;

public:
  explicit UnrolledSolve(KernelPointer fallback)
      : GroupSolver<T>(std::move(fallback), kMostUnrolledRows) {}

private:
  void prepare(const LinalgProblem& problem) override {
    n_ = problem.size;
    a_.shape(n_, AugmentedMatrices<T>::width_of(problem));
    systems_.aim_at(a_, problem);
  }

  typename L::Mask solve(const Operands& group) override {
    return systems_.solve(group, [this]() HWY_ATTR { solve_all_rows<kMostUnrolledRows>(); });
  }

  template <std::size_t MostRows>
  HWY_INLINE void solve_all_rows() const {
    if (n_ == MostRows) {
      solve_last_rows<MostRows - 1>();
    } else if constexpr (MostRows > 1) {
      solve_all_rows<MostRows - 1>();
    }
  }

  // Solves for the unknowns of the row that has `Below` rows below it, and of those rows.
  template <std::size_t Below>
  HWY_NOINLINE void solve_last_rows() const {
    const auto a = a_.view();
    const std::size_t n = n_;
    const std::size_t width = systems_.width();
    const std::size_t k = n - 1 - Below;
    this->prefetch();
    if constexpr (Below > 0) {
      eliminate<Below>(a, k, width);
      solve_last_rows<Below - 1>();
    } else {
      a[k][k] = reciprocal(a[k][k]);
    }
    for (std::size_t j = n; j < width; ++j) {
      Number* const x = a[j];
      Number rest = x[k];
      // The unknown that was found last comes last, so that the others need not wait for it.
      for (std::size_t i = k + Below; i > k; --i) rest = minus_product(rest, a[i][k], x[i]);
      x[k] = rest * a[k][k];
    }
  }

  // Takes step k, and leaves the pivot's reciprocal in its place. Row k changes places with each
  // row in turn that offers a better pivot.
  template <std::size_t Below>
  static HWY_INLINE void eliminate(typename Columns<T>::View a, std::size_t k, std::size_t width) {
    std::array<typename L::Mask, Below> swaps;
    std::array<Number, Below> multipliers;
    Number pivot = a[k][k];
    auto most = size_of(pivot);
    unrolled<Below>([&](std::size_t i) HWY_ATTR {
      multipliers[i] = a[k][k + 1 + i];
      swaps[i] = size_of(multipliers[i]) > most;
      most = hn::Max(most, size_of(multipliers[i]));
      swap_where(swaps[i], pivot, multipliers[i]);
    });
    const Number factor = a[k][k] = reciprocal(pivot);
    unrolled<Below>([&](std::size_t i) HWY_ATTR { multipliers[i] = multipliers[i] * factor; });

    for (std::size_t j = k + 1; j < width; ++j) {
      Number* const column = a[j] + k;
      Number head = column[0];
      std::array<Number, Below> others;
      unrolled<Below>([&](std::size_t i) HWY_ATTR {
        others[i] = column[1 + i];
        swap_where(swaps[i], head, others[i]);
      });
      column[0] = head;
      unrolled<Below>([&](std::size_t i) HWY_ATTR {
        column[1 + i] = minus_product(others[i], multipliers[i], head);
      });
    }
  }

  std::size_t n_ = 0;
  Columns<T> a_;
  AugmentedMatrices<T> systems_;
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
