#include "kernels/common/exact_maths.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::kernels {
namespace {

// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr double kLn2Head = 0x1.62e42feep-1;
constexpr double kLn2Tail = 0x1.a39ef35793c76p-33;

}  // namespace

double exact_exp(double x) {
  x = std::clamp(x, -800.0, 800.0);
  const double exponent = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = x - exponent * kLn2Head - exponent * kLn2Tail;
  double sum = 1;
  for (int term = 14; term > 0; --term) sum = 1 + sum * rest / term;
  return std::ldexp(sum, static_cast<int>(exponent));
}

double exact_log(double x) {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // ln m = 2 atanh((m - 1) / (m + 1))
  const double z = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 23; power > 0; power -= 2) sum = sum * z * z + 1.0 / power;
  return exponent * kLn2Head + (exponent * kLn2Tail + 2 * z * sum);
}

double exact_log_gamma(double x) {
  // Stirling's series needs a large argument, and Gamma(x) = Gamma(x + 1) / x provides one.
  double divisor = 1;
  while (x < 16) divisor *= x++;
  constexpr std::array kStirling = {1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
  double series = 0;
  for (const double coefficient : kStirling) series = series / (x * x) + coefficient;
  constexpr double kRootTwoPi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
  return (x - 0.5) * exact_log(x) - x + exact_log(kRootTwoPi / divisor) + series / x;
}

}  // namespace ebbwork::kernels
