// Arithmetic that reads the same for real and complex numbers.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kernels/linalg/terms.h"

namespace ebbwork::kernels::linalg {

using Complex = std::complex<double>;

template <Scalar T>
inline constexpr bool kIsComplex = std::is_same_v<T, Complex>;

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Calls `function` with a zero of that type.
template <class Function>
auto with_scalar(bool complex, const Function& function) {
  return complex ? function(Complex()) : function(0.0);
}

template <Scalar T>
T conjugate(T x) {
  if constexpr (kIsComplex<T>) return std::conj(x);
  return x;
}

template <Scalar T>
double squared(T x) {
  if constexpr (kIsComplex<T>) return x.real() * x.real() + x.imag() * x.imag();
  return std::real(x) * std::real(x);
}

// Within a factor of 1.5 of the modulus, and much quicker.
template <Scalar T>
double size_of(T x) {
  if constexpr (kIsComplex<T>) return std::abs(x.real()) + std::abs(x.imag());
  return std::abs(std::real(x));
}

// For a real T, the real part.
template <Scalar T>
T narrowed(Complex x) {
  if constexpr (kIsComplex<T>) {
    return x;
  } else {
    return x.real();
  }
}

// The power of two that takes `size` to between 1 and 2, or as near as a normal number can.
inline double scale_for(double size) {
  const std::uint64_t exponent = std::bit_cast<std::uint64_t>(size) >> 52;
  return std::bit_cast<double>((2046 - std::clamp<std::uint64_t>(exponent, 1, 2045)) << 52);
}

// Of modulus 1, also for a zero.
template <Scalar T>
T phase_of(T x) {
  if (x == T()) return 1;
  x *= scale_for(size_of(x));
  return x / std::sqrt(squared(x));
}

// Divides by one number. Its multiples by powers of two come out exact, so that elimination leaves
// nothing of a row that repeats another. The factor is small enough for no product to overflow.
template <Scalar T>
struct Divisor {
  explicit Divisor(T x)
      : factor(conjugate(x) * scale_for(size_of(x)) / 16.0), norm(std::real(x * factor)) {}

  [[nodiscard]] T into(T x) const { return x * factor / norm; }

  T factor;
  double norm;
};

// The unitary matrix [a, conj(b); -b, a].
template <Scalar T>
struct Rotation {
  double a = 1;
  T b = 0;

  // The one that takes y to zero, and x to what it leaves in x. Neither may be far over 1.
  static Rotation zeroing(T& x, T y) {
    if (y == T()) return {};
    const double own = squared(x);
    const double both = own + squared(y);
    if (own < 1e-140) return zeroing_with_care(x, y);
    const double scale = 1 / std::sqrt(kIsComplex<T> ? own * both : both);
    const Rotation rotation = kIsComplex<T> ? Rotation{own * scale, y * conjugate(x) * scale}
                                            : Rotation{std::real(x) * scale, y * scale};
    x = kIsComplex<T> ? x * (both * scale) : both * scale;
    return rotation;
  }

  // The same, where squares would underflow.
  static Rotation zeroing_with_care(T& x, T y) {
    const double scale = scale_for(size_of(x) + size_of(y));
    const double length = std::sqrt(squared(x * scale) + squared(y * scale));
    const T phase = phase_of(x);
    const Rotation rotation{std::real(x * scale * conjugate(phase)) / length,
                            y * scale * conjugate(phase) / length};
    x = phase * (length / scale);
    return rotation;
  }

  // What two columns get, if two rows get this and the eigenvalues are to stay.
  [[nodiscard]] Rotation for_columns() const { return {a, conjugate(b)}; }

  void apply(T& x, T& y) const {
    const T first = a * x + conjugate(b) * y;
    y = a * y - b * x;
    x = first;
  }
};

}  // namespace ebbwork::kernels::linalg
