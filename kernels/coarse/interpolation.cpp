#include "kernels/coarse/interpolation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ebbwork::kernels {
namespace {

// The weights that are left out add up to under 1%.
constexpr float kKeptByTaps = 0.98F;

// The share of a peak's power that is sure to be left at that distance, in bins.
float share_left(double frequency, double drift) {
  const double amplitude =
      std::cos(std::numbers::pi * frequency) * std::cos(std::numbers::pi * drift / 8);
  return static_cast<float>(amplitude * amplitude);
}

// Half bins are the transform of the block padded to twice its length. The weights are the
// Fourier series of the phasor, which is tapered over the padding so that the series ends soon.
Complex weight_of(double offset, double frequency, double drift) {
  constexpr int kSteps = 64;
  Complex sum{};
  for (int step = 0; step < kSteps; ++step) {
    const double t = 2.0 * step / kSteps - 1;
    const double taper = std::abs(t) < 0.5 ? 1 : (1 - std::cos(2 * std::numbers::pi * t)) / 2;
    const double angle =
        std::numbers::pi * ((2 * frequency + drift * t) * t - offset * (2 * t + 1));
    sum = sum + Complex{std::cos(angle), std::sin(angle)} * (taper / kSteps);
  }
  return sum;
}

}  // namespace

Nodes::Nodes(const CoarseProblem& problem, std::span<const Chirp> chirps) : first(chirps.front()) {
  const double spacings = drift_between(first, chirps.back(), problem.length) / problem.spacing();
  const auto intervals = std::max<std::size_t>(std::lround(std::ceil(spacings)), 1);
  step = (chirps.back().per_sample_squared - first.per_sample_squared) / intervals + 1;
  drift = drift_between({}, {step}, problem.length);
  starts.assign(intervals + 1, 0);
  for (const Chirp chirp : chirps)
    ++starts[(chirp.per_sample_squared - first.per_sample_squared) / step + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

SpikeInterpolation::SpikeInterpolation(double reach)
    : at_half_bin(share_left(0.25, reach)),
      at_point(share_left(0.5 / kFrequencies, reach / kDrifts) * kKeptByTaps),
      weights(kTaps * 2 * kPoints) {
  const auto centred = [](std::size_t i, std::size_t count) {
    return (static_cast<double>(i) + 0.5) / static_cast<double>(count) - 0.5;
  };
  for (std::size_t tap = 0; tap < kTaps; ++tap) {
    for (std::size_t point = 0; point < kPoints; ++point) {
      const Complex weight = weight_of((static_cast<double>(tap) - (kTaps - 1) / 2.0) / 2,
                                       centred(point % kFrequencies, kFrequencies),
                                       2 * reach * centred(point / kFrequencies, kDrifts));
      weights[tap * 2 * kPoints + point] = static_cast<float>(weight.re);
      weights[(tap * 2 + 1) * kPoints + point] = static_cast<float>(weight.im);
    }
  }
}

}  // namespace ebbwork::kernels
