// Copies linear systems into the lanes, and judges their solutions and copies them out.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_AUGMENTED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_AUGMENTED_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_AUGMENTED_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_AUGMENTED_INL_H
#endif

#include "kernels/linalg/abreast/group-inl.h"
#include "kernels/linalg/elimination.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// A matrix in each lane, with its right-hand sides and then the probe as further columns.
template <Scalar T>
class AugmentedMatrices {
  using L = Lanes<T>;
  using Reals = typename L::Reals;

public:
  static std::size_t width_of(const LinalgProblem& problem) {
    return problem.size + problem.columns + 1;
  }

  [[nodiscard]] std::size_t width() const { return probe_column_ + 1; }

  // The columns must have their shape already, and must keep it.
  void aim_at(const Columns<T>& to, const LinalgProblem& problem) {
    a_ = to.view();
    n_ = problem.size;
    probe_column_ = width_of(problem) - 1;
    matrices_.aim_at(to, n_, {0, n_});
    sides_.aim_at(to, n_, {n_, probe_column_});
    probe_.clear();
    for (std::size_t i = 0; i < n_; ++i) probe_.push_back(probe_element(i, 1 / kProbeScale));
  }

  // Calls `solve_in_place` between copying the group in and storing its results. That must put the
  // solutions in place of the further columns, and the pivots' reciprocals on the diagonal. Returns
  // the lanes whose results can be trusted.
  HWY_INLINE typename L::Mask solve(const Operands& group, const auto& solve_in_place) const {
    const std::size_t count = group.statuses.size();
    const Reals squares = matrices_.copy(group.matrices, count);
    sides_.copy(group.sides, count);
    for (std::size_t i = 0; i < n_; ++i) a_[probe_column_][i] = L::number(L::all(probe_[i]));

    solve_in_place();

    // The probe's solution and the reciprocals are both lower estimates of the inverse's norm.
    Reals inverse_squares = L::all(0);
    Reals results = L::all(0);
    for (std::size_t i = 0; i < n_; ++i) {
      inverse_squares = inverse_squares + (squared(a_[probe_column_][i]) + squared(a_[i][i]));
      for (std::size_t j = n_; j < probe_column_; ++j) results = results + squared(a_[j][i]);
    }
    store_solutions(array_of<T>(group.results).data(), count);
    return hn::And(is_well_conditioned<T>(squares, inverse_squares), hn::IsFinite(results));
  }

private:
  HWY_INLINE void store_solutions(T* to, std::size_t count) const {
    const std::size_t length = n_ * (probe_column_ - n_);
    // Spare lanes write the last solution again.
    std::array<T*, L::kCount> starts{};
    for (std::size_t lane = 0; lane < L::kCount; ++lane)
      starts[lane] = to + std::min(lane, count - 1) * length;
    std::size_t place = 0;
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t j = n_; j < probe_column_; ++j, ++place) {
        unrolled<L::kCount>([&](std::size_t lane)
                                HWY_ATTR { starts[lane][place] = L::in_lane(a_[j][i], lane); });
      }
    }
  }

  typename Columns<T>::View a_{};
  std::size_t n_ = 0;
  std::size_t probe_column_ = 0;
  Interleaver<T> matrices_;
  Interleaver<T> sides_;
  std::vector<double> probe_;
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
