// Francis's QR iteration on Hessenberg matrices, with one matrix in each lane, for eigenvalues
// alone.
//
// Each lane has its own unreduced block. A sweep goes down the whole diagonal, and outside a lane's
// block there is no bulge, so that its rotations there are the identity.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_FRANCIS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_FRANCIS_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_FRANCIS_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_FRANCIS_INL_H
#endif

#include "kernels/linalg/abreast/eigen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// The eigenvalues of [p, q; r, s], as Pair gives them.
template <Scalar T, class Number = typename Lanes<T>::Number>
HWY_INLINE auto eigenvalues_of(Number p, Number q, Number r, Number s) {
  using L = Lanes<T>;
  using Pair = std::array<Complexes<typename L::Reals>, 2>;
  const auto least = L::all(kTiny<T> * kTiny<T>);
  const Number gap = (p - s) * L::all(0.5);
  const Number product = q * r;
  const Number square = plus_product(product, gap, gap);
  if constexpr (kIsComplex<T>) {
    const auto modulus = hn::Max(hn::Sqrt(squared(square)), hn::Abs(square.re));
    const auto major = hn::Sqrt((modulus + hn::Abs(square.re)) * L::all(0.5));
    const auto minor = square.im / hn::Max(major + major, L::all(kTiny<T>));
    const Number root = choose(square.re < L::all(0), Number{minor, major}, Number{major, minor});
    const auto agreement = hn::MulAdd(gap.re, root.re, gap.im * root.im);
    const Number lead = choose(agreement < L::all(0), gap - root, gap + root);
    return Pair{s + lead,
                s - product * conjugate(lead) * reciprocal(hn::Max(squared(lead), least))};
  } else {
    const Number root = hn::Sqrt(hn::Abs(square));
    const Number lead = choose(gap < L::all(0), gap - root, gap + root);
    const Number second = s - product * lead / hn::Max(squared(lead), least);
    const auto is_complex = square < L::all(0);
    return Pair{choose(is_complex, Complexes<Number>{s + gap, root}, as_complex(s + lead)),
                choose(is_complex, Complexes<Number>{s + gap, hn::Neg(root)}, as_complex(second))};
  }
}

template <Scalar T>
class Francis {
  using L = Lanes<T>;
  using Number = typename L::Number;
  using Reals = typename L::Reals;
  using Mask = typename L::Mask;

public:
  // A real matrix takes two shifts at once, so that they can be conjugates.
  static constexpr std::size_t kShifts = kIsComplex<T> ? 1 : 2;
  // A sweep reaches this far beyond the last row and the last column, where it needs zeros.
  static constexpr std::size_t kMargin = 4;

  // Leaves blocks of one or two rows on the diagonals of the `wanted` lanes, and returns the lanes
  // in which it has done so. It tries no unusual shifts, but gives up after a few sweeps in vain.
  Mask reduce(const Columns<T>& a, std::size_t n, Mask wanted, std::size_t most_sweeps) {
    constexpr int kMostTries = 15;
    a_ = &a;
    rotations_.resize(n);
    Reals last = hn::IfThenElseZero(wanted, L::all(n - 1));
    Reals tries = L::all(0);
    for (std::size_t sweeps = 0, end = n; true; ++sweeps) {
      const Reals before = last;
      const Reals first = deflate(end, last);
      tries = hn::IfThenElseZero(last == before, tries + L::all(1));
      const Mask is_stuck =
          hn::And(last > L::all(1), tries > L::all(sweeps < most_sweeps ? kMostTries : -1));
      wanted = hn::AndNot(is_stuck, wanted);
      last = hn::IfThenElseZero(hn::And(wanted, last > L::all(1)), last);
      end = L::greatest(last) + 1;
      if (end == 1) return wanted;
      sweep(end, choose(last > L::all(1), first, L::all(-1)), shift_for(end, last));
    }
  }

private:
  using Bulge = std::array<Number, kShifts + 1>;
  using Rotations = std::array<Rotation<T>, kShifts>;  // [i] turns rows k + i and k + i + 1
  // The rotations of the rows reach this many columns at once, when the bulge comes near them. So a
  // sweep reads each column only once from the outer caches.
  static constexpr std::size_t kTogether = 3;

  [[nodiscard]] HWY_INLINE Number& at(std::size_t i, std::size_t j) const { return (*a_)[j][i]; }

  // Zeroes the negligible elements below the diagonal, moves `last` up past the blocks that are
  // finished, and returns the first row of the block that then ends there.
  HWY_INLINE Reals deflate(std::size_t end, Reals& last) const {
    Reals first = L::all(0);
    Reals row = L::all(end - 1);
    for (std::size_t k = end - 1; k > 0; --k, row = row - L::all(1)) {
      const Reals neighbours = size_of(at(k - 1, k - 1)) + size_of(at(k, k));
      const Reals limit = hn::Max(L::all(L::kEpsilon) * neighbours, L::all(32 * kTiny<T>));
      const Mask splits = hn::And(size_of(at(k, k - 1)) <= limit, row <= last);
      at(k, k - 1) = choose(splits, L::zero(), at(k, k - 1));
      last = choose(hn::And(splits, last <= row + L::all(1)), row - L::all(1), last);
      first = hn::Max(first, hn::IfThenElseZero(hn::And(splits, row <= last), row));
    }
    return first;
  }

  [[nodiscard]] HWY_INLINE Complexes<Reals> shift_for(std::size_t end, Reals last) const {
    std::array<Number, 4> corner;
    corner.fill(L::zero());
    Reals row = L::all(end - 1);
    for (std::size_t k = end - 1; k > 1; --k, row = row - L::all(1)) {
      unrolled<4>([&](std::size_t n) HWY_ATTR {
        corner[n] = choose(last == row, at(k - 1 + n / 2, k - 1 + n % 2), corner[n]);
      });
    }
    return eigenvalues_of<T>(corner[0], corner[1], corner[2], corner[3])[1];
  }

  // The first column of the product of A - shift, for each shift, if a block starts at row k.
  [[nodiscard]] HWY_INLINE Bulge first_bulge(std::size_t k, Complexes<Reals> shift) const {
    const Complexes<Reals> corner = as_complex(at(k, k)) - shift;
    const Number below = at(k + 1, k);
    if constexpr (kIsComplex<T>) {
      return {corner, below};
    } else {
      const Reals scaled = below / (size_of(corner) + size_of(below));
      return {squared(corner) / (size_of(corner) + size_of(below)) + at(k, k + 1) * scaled,
              scaled * (corner.re + (at(k + 1, k + 1) - shift.re)), scaled * at(k + 2, k + 1)};
    }
  }

  HWY_NOINLINE void sweep(std::size_t end, Reals first, Complexes<Reals> shift) {
    const std::size_t latest_start = L::greatest(hn::Max(first, L::all(0)));
    std::size_t ready = 0;  // the columns that have had all rotations so far
    for (std::size_t k = 0; k + 1 < end; ++k) {
      if (k + kShifts >= ready) {
        catch_up(ready, k);
        ready += kTogether;
      }
      Bulge bulge;
      unrolled<kShifts + 1>([&](std::size_t i)
                                HWY_ATTR { bulge[i] = k > 0 ? at(k + i, k - 1) : L::zero(); });
      const Mask starts = first == L::all(k);
      if (k <= latest_start) {
        const Bulge fresh = first_bulge(k, shift);
        unrolled<kShifts + 1>([&](std::size_t i)
                                  HWY_ATTR { bulge[i] = choose(starts, fresh[i], bulge[i]); });
      }
      Rotations turns;
      unrolled<kShifts>([&](std::size_t n) HWY_ATTR {
        const std::size_t i = kShifts - 1 - n;
        turns[i] = Rotation<T>::zeroing(bulge[i], bulge[i + 1]);
      });
      rotations_[k] = turns;
      if (k > 0) {
        unrolled<kShifts + 1>([&](std::size_t i) HWY_ATTR { at(k + i, k - 1) = L::zero(); });
        at(k, k - 1) = choose(starts, L::zero(), bulge[0]);
      }
      for (std::size_t j = k; j < ready; ++j) {
        Number* const column = &at(k, j);
        turn_at(turns, [column](std::size_t n) { return column + n; });
      }
      unrolled<kShifts>([&](std::size_t i) HWY_ATTR { turns[i] = turns[i].for_columns(); });
      // The next bulge comes from the lowest rows.
      const auto columns = a_->view();
      for (std::size_t i = k + kShifts + 2; i-- > 0;)
        turn_at(turns, [=](std::size_t n) { return columns[k + n] + i; });
    }
  }

  static HWY_INLINE void turn(const Rotations& turns, Bulge& values) {
    unrolled<kShifts>([&](std::size_t n) HWY_ATTR {
      const std::size_t i = kShifts - 1 - n;
      turns[i].turn_rows(values[i], values[i + 1]);
    });
  }

  // The same for the elements at place(0), place(1), ...
  template <class Place>
  static HWY_INLINE void turn_at(const Rotations& turns, const Place& place) {
    Bulge values;
    unrolled<kShifts + 1>([&](std::size_t i) HWY_ATTR { values[i] = *place(i); });
    turn(turns, values);
    unrolled<kShifts + 1>([&](std::size_t i) HWY_ATTR { *place(i) = values[i]; });
  }

  // Applies the rotations of the first `steps` steps to the columns from j on.
  HWY_INLINE void catch_up(std::size_t j, std::size_t steps) const {
    std::array<Number*, kTogether> columns{};
    std::array<Bulge, kTogether> windows;
    unrolled<kTogether * kShifts>([&](std::size_t n) HWY_ATTR {
      columns[n / kShifts] = (*a_)[j + n / kShifts];
      windows[n / kShifts][n % kShifts] = columns[n / kShifts][n % kShifts];
    });
    const Rotations* const rotations = rotations_.data();
    for (std::size_t k = 0; k < steps; ++k) {
      const Rotations turns = rotations[k];
      unrolled<kTogether>([&](std::size_t c) HWY_ATTR {
        Bulge& window = windows[c];
        window[kShifts] = columns[c][k + kShifts];
        turn(turns, window);
        columns[c][k] = window[0];
        unrolled<kShifts>([&](std::size_t i) HWY_ATTR { window[i] = window[i + 1]; });
      });
    }
    unrolled<kTogether * kShifts>([&](std::size_t n) HWY_ATTR {
      columns[n / kShifts][steps + n % kShifts] = windows[n / kShifts][n % kShifts];
    });
  }

  const Columns<T>* a_ = nullptr;
  std::vector<Rotations> rotations_;  // of each step of a sweep
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
