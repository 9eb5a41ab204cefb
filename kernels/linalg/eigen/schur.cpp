#include "kernels/linalg/eigen/schur.h"

#include "kernels/linalg/eigen/vectors.h"
#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {

template <Scalar T>
Pair Pair::of(const Sheet<T>& a, std::size_t k) {
  const Complex last = a[k + 1][k + 1];
  const Complex gap = (a[k][k] - last) / 2.0;
  const Complex product = a[k][k + 1] * a[k + 1][k];
  const Complex root = std::sqrt(gap * gap + product);
  const Complex lead = std::real(gap * std::conj(root)) < 0 ? gap - root : gap + root;
  if (!kIsComplex<T> && lead.imag() != 0) return {last + lead, std::conj(last + lead), lead};
  return {last + lead, lead == Complex() ? last : last - product / lead, lead};
}

template <Scalar T>
bool Schur<T>::decompose(Sheet<T>& a, std::size_t size, Sheet<T>* z, std::size_t most_sweeps) {
  a_ = &a;
  z_ = z;
  n_ = size;
  if (z != nullptr) z->reset_to_identity(size);
  reduce_to_hessenberg();
  for (std::size_t end = size, tries = 0, sweeps = 0; end > 0;) {
    const std::size_t first = split_above(end - 1, tries);
    if (end - first <= 2) {
      end = first;
      tries = 0;
      continue;
    }
    if (++sweeps > most_sweeps) return false;
    sweep(first, end - 1, first_bulge(first, end - 1, ++tries));
    if (size > kLargeSize) yield();
  }
  return true;
}

template <Scalar T>
void Schur<T>::reduce_to_hessenberg() {
  Sheet<T>& a = *a_;
  work_.reset(3, n_);
  T* const u = work_[0];
  T* const u_conjugate = work_[1];
  T* const dots = work_[2];
  for (std::size_t k = 0; k + 2 < n_; ++k) {
    const Range rest{k + 1, n_};
    u[k] = 0;
    for (std::size_t i = k + 1; i < n_; ++i) u[i] = std::exchange(a[i][k], T());
    const T kept = make_reflector(std::span(u + k + 1, u + n_), 0);
    std::transform(u, u + n_, u_conjugate, conjugate<T>);

    reflect_rows(a, rest, padded<T>(rest), u, u_conjugate);
    if (z_ != nullptr) reflect_rows(*z_, rest, padded<T>({0, n_}), u_conjugate, u);
    std::fill_n(dots, n_, T());
    loops_.subtract_dots(a.lines(), {0, n_}, padded<T>(rest), u, dots);
    loops_.add_outer(a, {0, n_}, padded<T>(rest), dots, u_conjugate);
    a[k + 1][k] = kept;
    if (n_ > kLargeSize) yield();
  }
}

template <Scalar T>
void Schur<T>::reflect_rows(Sheet<T>& sheet, Range rows, Range columns, const T* u,
                            const T* u_conjugate) {
  T* const sums = work_[2];
  std::fill(sums + columns.begin, sums + columns.end, T());
  loops_.subtract_lines(sheet.lines(), rows, columns, u_conjugate, sums);
  loops_.add_outer(sheet, rows, columns, u, sums);
}

// Finds the nearest element below the diagonal that is negligible, zeroes it, and returns its row.
// Judging it by its neighbours keeps the digits of small eigenvalues, but may never succeed.
template <Scalar T>
std::size_t Schur<T>::split_above(std::size_t last, std::size_t tries) {
  const Sheet<T>& a = *a_;
  const double floor = tries < 15 ? 1e-100 : kEpsilon;
  for (std::size_t k = last; k > 0; --k) {
    const double neighbours = size_of(a[k - 1][k - 1]) + size_of(a[k][k]);
    if (size_of(a[k][k - 1]) > std::max(kEpsilon * neighbours, floor)) continue;
    a[k][k - 1] = 0;
    return k;
  }
  return 0;
}

// The first column of the product of A - shift, for each shift.
template <Scalar T>
auto Schur<T>::first_bulge(std::size_t first, std::size_t last, std::size_t tries) const -> Bulge {
  const Sheet<T>& a = *a_;
  Complex shift = Pair::of(a, last - 1).second;
  // Wilkinson's shift gets nowhere with some matrices, such as cyclic permutations.
  if (tries % 10 == 0) {
    shift = a[last][last] +
            Complex(0.75, 0.66) * (size_of(a[last][last - 1]) + size_of(a[last - 1][last - 2]));
  }
  const Complex corner = a[first][first] - shift;
  const T below = a[first + 1][first];
  if constexpr (kIsComplex<T>) {
    return {corner, below};
  } else {
    return {squared(corner) + a[first][first + 1] * below,
            below * (corner.real() + (a[first + 1][first + 1] - shift.real())),
            below * a[first + 2][first + 1]};
  }
}

// Francis's implicit QR step: it chases the bulge down the diagonal and out.
template <Scalar T>
void Schur<T>::sweep(std::size_t first, std::size_t last, Bulge bulge) {
  Sheet<T>& a = *a_;
  const bool whole = z_ != nullptr;
  for (std::size_t k = first; k < last; ++k) {
    const std::size_t depth = std::min(kShifts, last - k);
    for (std::size_t i = 0; k > first && i <= depth; ++i) bulge[i] = a[k + i][k - 1];
    const Range columns = padded<T>({k, whole ? n_ : last + 1});
    const Range rows{whole ? 0 : first, std::min(k + kShifts + 1, last) + 1};
    for (std::size_t i = depth; i-- > 0;) {
      const auto rotation = Rotation<T>::zeroing(bulge[i], bulge[i + 1]);
      loops_.rotate_rows(a, k + i, columns, rotation);
      loops_.rotate_columns(a, rows, k + i, rotation.for_columns());
      if (whole) loops_.rotate_rows(*z_, k + i, padded<T>({0, n_}), rotation.for_columns());
    }
    for (std::size_t i = 0; k > first && i <= depth; ++i) a[k + i][k - 1] = i == 0 ? bulge[0] : T();
  }
}

template Pair Pair::of(const Sheet<double>&, std::size_t);
template Pair Pair::of(const Sheet<Complex>&, std::size_t);
template class Schur<double>;
template class Schur<Complex>;

}  // namespace ebbwork::kernels::linalg
