// QR sweeps on tridiagonal matrices, with one matrix in each lane.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_INL_H
#endif

#include "kernels/linalg/eigen/hermitian.h"
#include "kernels/linalg/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {

// The form of Pal, Walker and Kahan, which needs no square root. It subtracts the shift afresh in
// each row, so it runs right through any place where a matrix has split. Lanes that are not `busy`
// stay as they are.
HWY_INLINE void sweep_lanes(std::size_t last, double* diagonals, double* squares,
                            hn::Mask<Wide> busy) {
  const auto at = [](double* values, std::size_t i) { return values + i * kAbreast; };
  const auto put = [&](Doubles value, double* to)
                       HWY_ATTR { store(hn::IfThenElse(busy, value, load(to)), to); };
  // These floors are far below rounding error, and far above underflow.
  const Doubles least_square = hn::Set(kWide, 1e-60);
  const Doubles least_cosine = hn::Set(kWide, 1e-100);

  const Doubles bottom = load(at(diagonals, last));
  const Doubles gap = (load(at(diagonals, last - 1)) - bottom) * hn::Set(kWide, 0.5);
  const Doubles corner = hn::Max(load(at(squares, last - 1)), least_square);
  const Doubles shift = bottom - corner / (gap + hn::CopySign(hn::Sqrt(gap * gap + corner), gap));

  Doubles cosine = hn::Set(kWide, 1);  // `cosine` and `sine` hold the squares
  Doubles sine = hn::Zero(kWide);
  Doubles gamma = load(diagonals) - shift;
  Doubles pivot = gamma * gamma;
  for (std::size_t i = 0; i < last; ++i) {
    const Doubles square = hn::Max(load(at(squares, i)), least_square);
    const Doubles length = pivot + square;
    if (i > 0) put(sine * length, at(squares, i - 1));
    const Doubles fallback = cosine * square;
    cosine = pivot / length;
    sine = square / length;
    // This floor only keeps the quotient finite. Wherever it takes effect, `fallback` is used
    // instead.
    const Doubles secant = length / hn::Max(pivot, least_square * least_cosine);
    const Doubles next = load(at(diagonals, i + 1));
    const Doubles before = gamma;
    gamma = hn::NegMulAdd(sine, before, cosine * (next - shift));
    put(before + (next - gamma), at(diagonals, i));
    pivot = hn::IfThenElse(cosine > least_cosine, gamma * gamma * secant, fallback);
  }
  put(sine * pivot, at(squares, last - 1));
  put(shift + gamma, at(diagonals, last));
}

// See SweepAbreast.
inline unsigned sweep_abreast(std::size_t size, double* diagonals, double* squares,
                              std::size_t most_sweeps) {
  unsigned unfinished = 0;
  for (std::size_t lane = 0; lane < kAbreast; lane += kStep<double>) {
    const Doubles most = hn::Set(kWide, static_cast<double>(most_sweeps));
    Doubles sweeps = hn::Zero(kWide);
    for (std::size_t last = size - 1; last > 0;) {
      const Doubles corner = load(squares + (last - 1) * kAbreast + lane);
      const double* const bottom = diagonals + last * kAbreast + lane;
      const Doubles neighbours = hn::Abs(load(bottom)) + hn::Abs(load(bottom - kAbreast));
      const Doubles least = hn::Set(kWide, kNegligible) * hn::Max(neighbours, hn::Set(kWide, 1));
      const auto busy = hn::And(corner > least * least, sweeps <= most);
      if (hn::AllFalse(kWide, busy)) {
        --last;
        continue;
      }
      sweeps = sweeps + hn::IfThenElseZero(busy, hn::Set(kWide, 1));
      sweep_lanes(last, diagonals + lane, squares + lane, busy);
    }
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kWide, sweeps > most, reinterpret_cast<std::uint8_t*>(&bits));
    unfinished |= static_cast<unsigned>(bits << lane);
  }
  return unfinished;
}

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
