// The steps that the Hermitian and the general eigenproblem share, with one matrix in each lane.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_EIGEN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_EIGEN_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_EIGEN_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_EIGEN_INL_H
#endif

#include "kernels/linalg/abreast/group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

// In a matrix that has been scaled to about 1, a number this small is far below rounding error. Its
// fourth power does not underflow.
template <Scalar T>
inline constexpr double kTiny = Lanes<T>::kSingle ? 0x1p-31 : 0x1p-250;

// Returns the powers of two that take those sizes to between 1 and 2.
template <RealLanes V>
HWY_INLINE V scale_for(V sizes) {
  return reciprocal(hn::And(sizes, hn::Inf(hn::DFromV<V>())));
}

// Turns x into the u for which (1 - u u*) x is zero but for its first element, and returns that.
template <Scalar T, class Number = typename Lanes<T>::Number>
HWY_INLINE Number make_reflector(Number* x, std::size_t size) {
  using L = Lanes<T>;
  auto tail = L::all(0);
  for (std::size_t i = 1; i < size; ++i) tail = tail + squared(x[i]);
  const Number head = choose(size_of(x[0]) < L::all(kTiny<T>), L::number(L::all(kTiny<T>)), x[0]);
  const auto modulus = hn::Sqrt(squared(head));
  const auto length = hn::Sqrt(tail + squared(head));
  const Number kept = head * (hn::Neg(length) / modulus);
  const auto is_clear = tail < L::all(kTiny<T> * kTiny<T>);
  const auto scale =
      hn::IfThenZeroElse(is_clear, reciprocal(hn::Sqrt(length * (length + modulus))));
  const Number result = choose(is_clear, x[0], kept);
  x[0] = (head - kept) * scale;
  for (std::size_t i = 1; i < size; ++i) x[i] = x[i] * scale;
  return result;
}

// The unitary matrix [a, conj(b); -b, a].
template <Scalar T>
struct alignas(kCacheLine) Rotation {
  using L = Lanes<T>;
  using Number = typename L::Number;

  // Returns the rotation that takes (x, y) to (r, 0), and stores r in x.
  static HWY_INLINE Rotation zeroing(Number& x, Number y) {
    const Number head = choose(size_of(x) < L::all(kTiny<T>), L::number(L::all(kTiny<T>)), x);
    const auto own = squared(head);
    const auto both = own + squared(y);
    const auto scale = reciprocal(hn::Sqrt(own * both));
    const auto is_clear = size_of(y) == L::all(0);
    x = choose(is_clear, x, head * (both * scale));
    return {choose(is_clear, L::all(1), own * scale), y * conjugate(head) * scale};
  }

  HWY_INLINE void turn_rows(Number& x, Number& y) const {
    const Number first = plus_inner_product(x * a, b, y);
    y = minus_product(y * a, b, x);
    x = first;
  }

  // After turn_rows(), this keeps the eigenvalues the same.
  [[nodiscard]] HWY_INLINE Rotation for_columns() const { return {a, conjugate(b)}; }

  typename L::Reals a;
  Number b;
};

// The sign of a zero may depend on how far the other lanes' sweeps went.
template <class Number>
HWY_INLINE Number without_negative_zeros(Number x) {
  return x + (x - x);
}

// Returns the place of element i among n in ascending order, where is_before(i, j) compares two.
template <Scalar T, class Comparison>
HWY_INLINE auto rank_of(std::size_t i, std::size_t n, const Comparison& is_before) {
  using L = Lanes<T>;
  auto rank = L::all(i);
  for (std::size_t j = 0; j < i; ++j) rank = rank - hn::IfThenElseZero(is_before(i, j), L::all(1));
  for (std::size_t j = i + 1; j < n; ++j)
    rank = rank + hn::IfThenElseZero(is_before(j, i), L::all(1));
  return L::indices(rank);
}

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
