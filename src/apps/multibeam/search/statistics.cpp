#include "src/apps/multibeam/search/statistics.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/exact_maths.h"

namespace ebbwork::multibeam {
namespace {

using kernels::exact_log;

// ln Q at the nearest point where its continued fraction is sure to converge.
float clamped_log_upper_gamma(double a, double x) {
  return log_upper_gamma(a, std::max(x, a + 1));
}

// The same, except that a header may put its thresholds anywhere.
float log_upper_gamma_anywhere(double a, double x) {
  if (x >= a + 1) return log_upper_gamma(a, x);
  if (x <= 0) return 0;
  double term = 1 / a;
  double sum = term;
  for (int n = 1; term > 1e-17 * sum; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  const double lower = sum * kernels::exact_exp(a * exact_log(x) - x - kernels::exact_log_gamma(a));
  return static_cast<float>(exact_log(1 - lower));
}

}  // namespace

float log_upper_gamma(double a, double x) {
  // The continued fraction, evaluated forwards by Lentz's method.
  constexpr int kMostTerms = 100000;
  double denominator = x + 1 - a;
  double upper = 1e300;
  double lower = 1 / denominator;
  double fraction = lower;
  for (int n = 1; n < kMostTerms; ++n) {
    const double numerator = -n * (n - a);
    denominator += 2;
    lower = 1 / (denominator + numerator * lower);
    upper = denominator + numerator / upper;
    fraction *= upper * lower;
    if (std::abs(upper * lower - 1) < 1e-13) break;
  }
  return static_cast<float>(a * exact_log(x) - x - kernels::exact_log_gamma(a) +
                            exact_log(fraction));
}

// Solves ln Q(terms, x) = -pulse_thresh - ln length by Newton's method, guarded by bisection. It
// works in single precision and stops early because SETI@home does: the exact root differs by
// about 1e-4, which is enough to turn a marginal pulse.
float pulse_threshold(double pulse_thresh, std::size_t terms, std::size_t length) {
  const auto n = static_cast<float>(terms);
  const auto target = static_cast<float>(-pulse_thresh - exact_log(static_cast<double>(length)));
  float left = n + 1.5F;
  float right = n - 2 * target * std::sqrt(n);
  float x = (left + right) / 2;
  float last_move = right - left;
  float move_before = last_move;
  float residual = log_upper_gamma(n, x) - target;
  constexpr int kMostRounds = 200;
  for (int round = 0; round < kMostRounds; ++round) {
    const float slope = (log_upper_gamma(n, x + 0.1F) - log_upper_gamma(n, x - 0.1F)) / 0.2F;
    const bool leaves = ((x - left) * slope - residual) * ((x - right) * slope - residual) >= 0;
    const bool slow = std::abs(2 * residual) > std::abs(move_before * slope);
    move_before = last_move;
    if (leaves || slow) {
      last_move = (left - right) / 2;
      x = right + last_move;
      if (x == left || x == right) break;
    } else {
      last_move = residual / slope;
      if (x - last_move == x) break;
      x -= last_move;
    }
    residual = log_upper_gamma(n, x) - target;
    if (std::abs(residual) < std::abs(1e-4F * target)) break;
    (residual < 0 ? right : left) = x;
  }
  return x;
}

GaussianScore::GaussianScore(const Settings& settings)
    : half_points_(std::max(static_cast<double>(settings.gauss_pot_length) / 2, 2.0)),
      chi_at_threshold_(
          log_upper_gamma_anywhere(half_points_ - 1, settings.gauss_chi_sq_thresh * half_points_)),
      null_at_threshold_(log_upper_gamma_anywhere(
          half_points_ - 0.5, settings.gauss_null_chi_sq_thresh * half_points_)) {}

float GaussianScore::operator()(float chi, float null) const {
  return clamped_log_upper_gamma(half_points_ - 1, chi * half_points_) -
         clamped_log_upper_gamma(half_points_ - 0.5, null * half_points_) - chi_at_threshold_ +
         null_at_threshold_;
}

float GaussianScore::least_null_to_beat(float score) const {
  float low = 0;
  float high = 1024;
  for (int round = 0; round < 24; ++round) {
    const float middle = (low + high) / 2;
    ((*this)(0, middle) > score ? high : low) = middle;
  }
  return low;
}

}  // namespace ebbwork::multibeam
