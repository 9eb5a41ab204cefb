// The normal equations as a symmetric rank update, and their solution by an LDL factorisation.
// Both spend their time in one product that keeps a block of sums in registers.
#if defined(EBBWORK_PERIOD_SEARCH_NORMAL_EQUATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_NORMAL_EQUATIONS_INL_H
#undef EBBWORK_PERIOD_SEARCH_NORMAL_EQUATIONS_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_NORMAL_EQUATIONS_INL_H
#endif

#include "src/apps/period_search/fit/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

// Of the 16 or 32 vector registers, a quarter are left for the factors.
inline constexpr std::size_t kSumRegisters = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 12 : 24;

// sums[r][c] += the sum over k < depth of left[k][r] * right[k][c], for kRows rows and kVectors
// vectors of columns. All three have the same stride.
template <std::size_t kRows, std::size_t kVectors>
void add_block(const double* HWY_RESTRICT left, const double* HWY_RESTRICT right, std::size_t depth,
               std::size_t stride, double* HWY_RESTRICT sums) {
  std::array<Doubles, kRows * kVectors> block;
  HWY_UNROLL(24)
  for (std::size_t i = 0; i < block.size(); ++i) {
    block[i] = load(sums + i / kVectors * stride + i % kVectors * kLanes);
  }
  for (std::size_t k = 0; k < depth * stride; k += stride) {
    HWY_UNROLL(24)
    for (std::size_t i = 0; i < block.size(); ++i) {
      block[i] = hn::MulAdd(splat(left[k + i / kVectors]), load(right + k + i % kVectors * kLanes),
                            block[i]);
    }
  }
  HWY_UNROLL(24)
  for (std::size_t i = 0; i < block.size(); ++i) {
    store(block[i], sums + i / kVectors * stride + i % kVectors * kLanes);
  }
}

// The same for the rows of `sums` from `first_row` on, from their diagonal to their ends.
template <std::size_t kRows>
void add_to_upper_rows(const double* left, const double* right, std::size_t depth, Matrix& sums,
                       std::size_t first_row) {
  using Block = decltype(&add_block<kRows, 1>);
  static constexpr auto kBlocks =
      std::to_array<Block>({&add_block<kRows, 1>, &add_block<kRows, 2>, &add_block<kRows, 3>});
  constexpr std::size_t kWidest = std::min(kSumRegisters / kRows, kBlocks.size());
  const std::size_t stride = sums.stride();
  for (std::size_t column = first_row / kLanes * kLanes; column < stride;) {
    const std::size_t rest = (stride - column) / kLanes;
    // A block of one vector has too few sums to keep the CPU busy.
    const std::size_t vectors = rest == kWidest + 1 ? rest / 2 : std::min(rest, kWidest);
    kBlocks[vectors - 1](left + first_row, right + column, depth, stride, sums[first_row] + column);
    column += vectors * kLanes;
  }
}

// An equation is a row of one derivative for each unknown, then its residual, then zeros up to
// stride(). Only the upper triangle of each matrix has a meaning.
template <std::size_t kRows>
class NormalEquations {
public:
  explicit NormalEquations(std::size_t unknowns)
      : unknowns_(unknowns),
        sums_(whole_batches(unknowns), unknowns + 1),
        upper_(whole_batches(unknowns), unknowns + 1),
        multiples_(unknowns, unknowns + 1) {}

  [[nodiscard]] std::size_t unknowns() const { return unknowns_; }

  void clear() { sums_.clear(); }

  // Adds the outer product of each of `count` rows at `left` with the same row at `right`. For
  // equations, the two are the same.
  void add(const double* left, const double* right, std::size_t count) {
    for (std::size_t row = 0; row < unknowns_; row += kRows) {
      add_to_upper_rows<kRows>(left, right, count, sums_, row);
    }
  }

  // See FitProblem::Kernel::solve().
  bool solve(double damping, std::span<double> changes) {
    for (std::size_t first = 0; first < unknowns_; first += kRows) {
      const std::size_t end = std::min(first + kRows, unknowns_);
      std::copy_n(sums_[first], kRows * sums_.stride(), upper_[first]);
      for (std::size_t row = first; row < end; ++row) upper_[row][row] *= 1 + damping;
      add_to_upper_rows<kRows>(multiples_[0], upper_[0], first, upper_, first);
      for (std::size_t row = first; row < end; ++row) {
        if (upper_[row][row] == 0) return false;
        eliminate(row, end);
      }
    }
    for (std::size_t row = unknowns_; row-- > 0;) {
      // The latest change comes last, so that the sum need not wait for it.
      double change = -multiples_[row][unknowns_];
      for (std::size_t i = unknowns_ - 1; i > row; --i) change += multiples_[row][i] * changes[i];
      changes[row] = change;
    }
    return true;
  }

private:
  // Takes one unknown out of the rows below its own, up to `end`.
  void eliminate(std::size_t pivot, std::size_t end) {
    const double* const pivots_row = upper_[pivot];
    const double factor = -1 / pivots_row[pivot];
    const std::size_t first = pivot / kLanes * kLanes;
    const std::size_t stride = upper_.stride();
    for (std::size_t row = pivot + 1; row < end; ++row) {
      const Doubles multiple = splat(pivots_row[row] * factor);
      double* const to = upper_[row];
      for (std::size_t i = first; i < stride; i += kLanes) {
        store(hn::MulAdd(multiple, load(pivots_row + i), load(to + i)), to + i);
      }
    }
    double* const multiples = multiples_[pivot];
    for (std::size_t i = first; i < stride; i += kLanes) {
      store(load(pivots_row + i) * splat(factor), multiples + i);
    }
  }

  std::size_t unknowns_;
  Matrix sums_;
  Matrix upper_;      // the sums, damped and eliminated
  Matrix multiples_;  // [k][i]: the multiple of row k that elimination adds to row i
};

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
