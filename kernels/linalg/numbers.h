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
inline constexpr bool kIsComplex = std::is_same_v<T, ComplexOf<T>>;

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

// Returns a magnitude that is within a factor of 1.5 of the modulus, and much quicker to compute.
template <Scalar T>
double size_of(T x) {
  if constexpr (kIsComplex<T>) return std::abs(x.real()) + std::abs(x.imag());
  return std::abs(std::real(x));
}

// Converts x to T. For a real T, that is its real part.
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

// Returns x divided by its modulus, or 1 if x is zero.
template <Scalar T>
T phase_of(T x) {
  if (x == T()) return 1;
  x *= scale_for(size_of(x));
  return x / std::sqrt(squared(x));
}

// Divides by one number. The quotient is exact if the dividend is that number times a power of two,
// so elimination turns a row that repeats another into exact zeros. The factor is small enough that
// no product overflows.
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

  // Returns the rotation that takes (x, y) to (r, 0), and stores r in x. Neither x nor y may be
  // much larger than 1.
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

  // The same, for numbers so small that their squares would underflow.
  static Rotation zeroing_with_care(T& x, T y) {
    const double scale = scale_for(size_of(x) + size_of(y));
    const double length = std::sqrt(squared(x * scale) + squared(y * scale));
    const T phase = phase_of(x);
    const Rotation rotation{std::real(x * scale * conjugate(phase)) / length,
                            y * scale * conjugate(phase) / length};
    x = phase * (length / scale);
    return rotation;
  }

  // Returns the rotation to apply to two columns after this one has been applied to two rows, so
  // that the eigenvalues stay the same.
  [[nodiscard]] Rotation for_columns() const { return {a, conjugate(b)}; }

  void apply(T& x, T& y) const {
    const T first = a * x + conjugate(b) * y;
    y = a * y - b * x;
    x = first;
  }
};

}  // namespace ebbwork::kernels::linalg
