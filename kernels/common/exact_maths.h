// Elementary functions that give the same bits on every machine. The system's maths library does
// not: its results vary with its version and with the CPU. These use only operations that IEEE 754
// defines exactly, and are accurate to a few units in the last place.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>

namespace ebbwork::kernels {

// Unlike std::complex, its product is the plain formula, with no call into a library.
struct Complex {
  double re = 0;
  double im = 0;

  friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  [[nodiscard]] constexpr Complex conjugate() const { return {re, -im}; }
  [[nodiscard]] constexpr double power() const { return re * re + im * im; }
};

// An angle in units of 2^-64 turn. Whole turns drop out by overflow, so sums and integer multiples
// stay exact however large they grow.
using Phase = std::uint64_t;

// numerator / denominator of a turn. The denominator must be a power of two.
constexpr Phase turns(std::uint64_t numerator, std::uint64_t denominator) {
  return numerator * (~Phase{0} / denominator + 1);
}

// The first N Taylor coefficients of cos (first_power 0) or sin (first_power 1), lowest first.
template <std::size_t N>
constexpr std::array<double, N> taylor_series(int first_power) {
  std::array<double, N> series{};
  double coefficient = 1;
  int power = first_power;
  for (double& entry : series) {
    entry = coefficient;
    coefficient /= -(power + 1) * (power + 2);
    power += 2;
  }
  return series;
}

// exp(2 pi i * phase).
constexpr Complex phasor(Phase phase) {
  constexpr std::size_t kTerms = 9;
  constexpr auto kCos = taylor_series<kTerms>(0);
  constexpr auto kSin = taylor_series<kTerms>(1);
  const Phase quadrant = (phase + turns(1, 8)) >> 62;
  const auto rest = static_cast<std::int64_t>(phase - (quadrant << 62));
  const double x = static_cast<double>(rest) * (std::numbers::pi * 0x1p-63);
  const double square = x * x;
  double cos = kCos.back();
  double sin = kSin.back();
  for (std::size_t i = kTerms - 1; i-- > 0;) {
    cos = cos * square + kCos[i];
    sin = sin * square + kSin[i];
  }
  sin *= x;
  const std::array<double, 4> cycle = {cos, -sin, -cos, sin};
  return {cycle[quadrant], cycle[(quadrant + 3) % 4]};
}

double exact_exp(double x);

// Both need x > 0.
double exact_log(double x);
double exact_log_gamma(double x);

}  // namespace ebbwork::kernels
