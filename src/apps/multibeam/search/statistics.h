// The odds of a signal in pure noise. All of these give the same bits everywhere.
#pragma once

#include <cstddef>

#include "src/apps/multibeam/unit/header.h"

namespace ebbwork::multibeam {

// ln Q(a, x), where Q is the regularised upper incomplete gamma function. Meant for x >= a + 1.
float log_upper_gamma(double a, double x);

// The top of a fold, over its window's mean, above which it is a pulse.
float pulse_threshold(double pulse_thresh, std::size_t terms, std::size_t length);

// Ranks Gaussians: it falls with chi, rises with null, and is 0 with both at their thresholds.
class GaussianScore {
public:
  explicit GaussianScore(const Settings& settings);

  [[nodiscard]] float operator()(float chi, float null) const;

  // No fit with a smaller null can beat `score`.
  [[nodiscard]] float least_null_to_beat(float score) const;

private:
  double half_points_;
  float chi_at_threshold_;
  float null_at_threshold_;
};

}  // namespace ebbwork::multibeam
