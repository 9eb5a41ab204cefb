// The exact functions and the references, against the system's library and plain definitions.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <random>

#include "kernels/autocorr/autocorr.h"
#include "kernels/common/exact_fft.h"
#include "kernels/dechirp/dechirp.h"
#include "kernels/pulse/folds.h"
#include "kernels/triplet/triplet.h"

namespace ebbwork::kernels {
namespace {

using std::numbers::pi;

TEST(ExactMaths, agrees_with_the_system_library) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) {
    const Phase phase = random();
    const long double angle = phase * std::numbers::pi_v<long double> * 0x1p-63L;
    ASSERT_NEAR(phasor(phase).re, static_cast<double>(std::cos(angle)), 4e-16);
    ASSERT_NEAR(phasor(phase).im, static_cast<double>(std::sin(angle)), 4e-16);
    const double x = std::uniform_real_distribution(-40.0, 12.0)(random);
    const double y = std::exp(x);
    int sign = 0;
    const double log_gamma = lgamma_r(y, &sign);
    ASSERT_NEAR(exact_exp(x), y, 1e-15 * y);
    ASSERT_NEAR(exact_log(y), std::log(y), 1e-15 * (1 + std::abs(x)));
    ASSERT_NEAR(exact_log_gamma(y), log_gamma, 1e-13 * (1 + std::abs(log_gamma)));
  }
}

TEST(ExactFft, is_the_unscaled_transform_with_a_positive_exponent) {
  constexpr int kLength = 64;
  std::vector<Complex> values(kLength);
  for (int n = 0; n < kLength; ++n) values[n] = {std::sin(n * n), 1.0 / (1 + n)};
  const std::vector<Complex> input = values;
  ExactFft(kLength).transform(values);
  for (int k = 0; k < kLength; ++k) {
    std::complex<double> sum;
    for (int n = 0; n < kLength; ++n) {
      sum += std::complex(input[n].re, input[n].im) * std::polar(1.0, 2 * pi * n * k / kLength);
    }
    EXPECT_NEAR(std::abs(sum - std::complex(values[k].re, values[k].im)), 0, 1e-12);
  }
}

TEST(Chirp, keeps_the_fraction_of_a_turn_at_the_end_of_a_recording) {
  constexpr std::uint64_t kLast = (1 << 20) - 1;
  for (const double rate : {99.9375, -99.9375}) {
    const long double seconds = kLast / 9765.625L;
    const long double whole = 0.5L * rate * seconds * seconds;
    EXPECT_NEAR(static_cast<double>(Chirp::of(rate, 9765.625).at(kLast)) * 0x1p-64,
                static_cast<double>(whole - std::floor(whole)), 1e-7);
  }
}

TEST(Autocorrelation, is_the_squared_cosine_transform) {
  constexpr int kLength = 32;
  std::vector<float> power(kLength);
  for (int k = 0; k < kLength; ++k) power[k] = static_cast<float>(k * k % 7);
  std::vector<double> expected(kLength / 2);
  double sum = 0;
  for (int d = 0; d < kLength / 2; ++d) {
    for (int k = 0; k < kLength; ++k)
      expected[d] += power[k] * std::cos(pi * (k + 0.5) * d / kLength);
    expected[d] *= expected[d];
    sum += expected[d];
  }
  const std::vector<float> delays = exact_autocorrelation(power);
  for (int d = 0; d < kLength / 2; ++d) EXPECT_NEAR(delays[d], expected[d] / sum * kLength, 1e-5);
}

TEST(Folds, never_leave_the_window_or_run_out_of_points) {
  for (std::size_t window = kShortestPulseWindow; window < 600; ++window) {
    for_each_fold(window, [window](const Fold& fold) {
      ASSERT_LE(fold.period.offset(fold.period.stretches - 1) + fold.period.length(), window);
      ASSERT_GE(fold.length(), 1);
    });
  }
}

std::vector<float> tops_of_triplets(std::string_view picture, TripletLevels levels = {3, 3}) {
  std::vector<float> window(40);
  for (std::size_t i = 0; i < picture.size(); ++i) window[i] = static_cast<float>(picture[i] - '0');
  std::vector<float> tops;
  find_triplets(window, levels, [&tops](const Triplet& triplet) {
    tops.push_back(triplet.top);
    return true;
  });
  return tops;
}

TEST(Triplets, need_even_spacing_and_a_gap_on_each_side) {
  EXPECT_EQ(tops_of_triplets("7008007"), std::vector<float>{8});
  EXPECT_TRUE(tops_of_triplets("7080007").empty());
  EXPECT_TRUE(tops_of_triplets("787").empty());
}

TEST(Triplets, with_an_odd_span_are_reported_at_both_middles) {
  EXPECT_EQ(tops_of_triplets("60098006"), (std::vector<float>{9, 9}));
}

TEST(Triplets, are_not_lost_to_a_lowered_level_that_closes_a_gap) {
  // The mean is 0.775, so the 2s lie at 2.58 of it.
  EXPECT_EQ(tops_of_triplets("92929", {2.6F, 2.6F}).size(), 1);
  EXPECT_TRUE(tops_of_triplets("92929", {2.5F, 2.5F}).empty());
  EXPECT_EQ(tops_of_triplets("92929", {2.5F, 2.7F}).size(), 1);
}

}  // namespace
}  // namespace ebbwork::kernels
