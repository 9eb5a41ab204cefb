// What the kernels with one matrix in each lane have in common.
//
// They have no branch for any rare case. A matrix that is not finite, is very large or small, may
// be singular or is otherwise unusual goes to a kernel that takes one matrix at a time.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_GROUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_GROUP_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_GROUP_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_GROUP_INL_H
#endif

#include "kernels/linalg/abreast/numbers-inl.h"
#include "kernels/linalg/elimination.h"
#include "kernels/linalg/solver.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// A group of larger matrices fits into no cache.
inline constexpr std::size_t kMostRows = 128;

// Working memory for one matrix in each lane, column by column.
template <Scalar T>
class Columns {
public:
  using Number = typename Lanes<T>::Number;

  // If the shape is a new one, all elements become zeros.
  void shape(std::size_t rows, std::size_t columns) {
    memory_.shape(columns, rows * sizeof(Number) / sizeof(double));
  }

  // A copy of this can stay in registers, whatever is stored meanwhile.
  struct View {
    Number* operator[](std::size_t column) const {
      return reinterpret_cast<Number*>(first + column * stride);
    }

    double* first;
    std::size_t stride;  // need not be a whole number of Numbers
  };

  [[nodiscard]] View view() const { return {memory_[0], memory_.stride()}; }
  Number* operator[](std::size_t column) const { return view()[column]; }

  [[nodiscard]] T at(std::size_t row, std::size_t column, std::size_t lane) const {
    return Lanes<T>::in_lane((*this)[column][row], lane);
  }

private:
  Sheet<double> memory_;
};

// Copies matrices that lie one after another, row by row, into the lanes of Columns.
template <Scalar T>
class Interleaver {
  using L = Lanes<T>;
  using Real = typename L::Real;
  using Reals = typename L::Reals;

public:
  void aim_at(const Columns<T>& to, std::size_t rows, Range columns) {
    places_.clear();
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = columns.begin; j < columns.end; ++j) {
        for (std::size_t part = 0; part < L::kParts; ++part)
          places_.push_back(reinterpret_cast<Real*>(to[j] + i) + part * L::kCount);
      }
    }
  }

  // Spare lanes repeat the last matrix. Returns the sums of the squares of the elements, in which
  // a few may count twice.
  Reals copy(ByteView matrices, std::size_t count) const {
    const std::size_t length = places_.size();
    Real* const* const places = places_.data();
    std::array<const Real*, L::kCount> from{};
    for (std::size_t lane = 0; lane < L::kCount; ++lane)
      from[lane] = array_of<const Real>(matrices).data() + std::min(lane, count - 1) * length;

    Reals squares = L::all(0);
    if (length < L::kCount) {
      for (std::size_t i = 0; i < length; ++i)
        unrolled<L::kCount>([&](std::size_t lane) { places[i][lane] = from[lane][i]; });
      for (std::size_t i = 0; i < length; ++i)
        squares = squares + squared(hn::Load(L::kTag, places[i]));
      return squares;
    }
    for (std::size_t next = 0; next < length; next += L::kCount) {
      const std::size_t i = std::min(next, length - L::kCount);
      std::array<Reals, L::kCount> square;
      unrolled<L::kCount>([&](std::size_t lane)
                              HWY_ATTR { square[lane] = hn::LoadU(L::kTag, from[lane] + i); });
      transpose(square);
      Reals part = L::all(0);
      unrolled<L::kCount>([&](std::size_t n) HWY_ATTR {
        hn::Store(square[n], L::kTag, places[i + n]);
        part = plus_product(part, square[n], square[n]);
      });
      squares = squares + part;
    }
    return squares;
  }

private:
  static HWY_INLINE void transpose(std::array<Reals, L::kCount>& square) {
    unrolled<std::countr_zero(L::kCount)>([&](std::size_t /*round*/) HWY_ATTR {
      const std::array<Reals, L::kCount> old = square;
      unrolled<L::kCount / 2>([&](std::size_t n) HWY_ATTR {
        square[n] = hn::ConcatEven(L::kTag, old[2 * n + 1], old[2 * n]);
        square[n + L::kCount / 2] = hn::ConcatOdd(L::kTag, old[2 * n + 1], old[2 * n]);
      });
    });
  }

  std::vector<Real*> places_;  // of each real number of a matrix
};

// Brings memory into the cache a little at a time, while the arithmetic goes on. It expects as many
// calls of advance() as there were in the round before.
class Prefetcher {
public:
  void begin_round(ByteView first, ByteView second) {
    step_ = ((first.size() + second.size()) / kCacheLine / calls_ + 1) * kCacheLine;
    calls_ = 1;
    ahead_ = first;
    further_ahead_ = second;
  }

  HWY_INLINE void advance() {
    ++calls_;
    const ByteView part = ahead_.first(std::min(step_, ahead_.size()));
    for (std::size_t i = 0; i < part.size(); i += kCacheLine) __builtin_prefetch(&part[i], 0, 2);
    ahead_ =
        part.size() < ahead_.size() ? ahead_.subspan(step_) : std::exchange(further_ahead_, {});
  }

private:
  ByteView ahead_;
  ByteView further_ahead_;
  std::size_t step_ = 0;
  std::size_t calls_ = 1;
};

// Whether a matrix with this sum of squares is far from overflow and underflow.
template <Scalar T>
HWY_INLINE typename Lanes<T>::Mask is_moderate(typename Lanes<T>::Reals squares) {
  using L = Lanes<T>;
  constexpr double kLimit = L::kSingle ? 1e24 : 1e200;
  return hn::And(squares > L::all(1 / kLimit), squares < L::all(kLimit));
}

// Whether the condition is too low for a matrix to be singular, given the squares of the norms of
// the matrix and its inverse.
template <Scalar T>
HWY_INLINE typename Lanes<T>::Mask is_well_conditioned(typename Lanes<T>::Reals squares,
                                                       typename Lanes<T>::Reals inverse_squares) {
  // In single precision, the rounding errors of a singular matrix give it a condition of about
  // 2^24.
  constexpr double kSuspect = Lanes<T>::kSingle ? 0x1p16 : kSuspectCondition;
  return hn::And(is_moderate<T>(squares),
                 squares * inverse_squares < Lanes<T>::all(kSuspect * kSuspect));
}

template <Scalar T>
class GroupSolver : public LinalgProblem::Kernel {
  using L = Lanes<T>;

public:
  explicit GroupSolver(KernelPointer fallback, std::size_t most_rows = kMostRows)
      : fallback_(std::move(fallback)), most_rows_(most_rows) {}

  void run(const LinalgProblem& problem, const Operands& operands) final {
    // Empty lanes take as long as full ones, which only small matrices make up for.
    const bool few = problem.total > 0 && problem.total < std::min(problem.size / 4, 2 * L::kCount);
    if (few || problem.size > most_rows_ || problem.columns > kMostRows) {
      fallback_->run(problem, operands);
      return;
    }
    if (const LinalgProblem one = problem.with_count(1); one != std::exchange(one_, one))
      prepare(one);
    const OperandBytes bytes = problem.bytes();
    Pauses pauses(problem, L::kCount);
    for (std::size_t first = 0; first < problem.count; first += L::kCount) {
      const std::size_t count = std::min(L::kCount, problem.count - first);
      const Operands group = bytes.part(operands, first, count);
      const std::size_t later = std::min(L::kCount, problem.count - first - count);
      prefetcher_.begin_round(group.results, bytes.part(operands, first + count, later).matrices);
      const std::uint64_t solved = L::bits_of(solve(group));
      std::ranges::fill(group.statuses, Status::kOk);
      for (auto rest = ~solved & ((1U << count) - 1); rest != 0; rest &= rest - 1)
        fallback_->run(one_, bytes.part(group, std::countr_zero(rest), 1));
      pauses.end_round();
    }
  }

protected:
  // Is called whenever the shape of the problem has changed.
  virtual void prepare(const LinalgProblem& problem) = 0;

  // Stores the results of all the matrices, and returns the lanes in which they can be trusted.
  virtual typename L::Mask solve(const Operands& group) = 0;

  HWY_INLINE void prefetch() const { prefetcher_.advance(); }

private:
  KernelPointer fallback_;
  std::size_t most_rows_;
  LinalgProblem one_;
  mutable Prefetcher prefetcher_;
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
