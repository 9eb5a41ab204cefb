// The coarse search must bound every score that beats its floor, however narrowly, and wherever the
// signal lies between its rates and its half bins.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "kernels/coarse/coarse.h"
#include "kernels/common/check_data.h"

namespace ebbwork::kernels {

inline constexpr std::size_t kRates = 49;

struct Scene {
  Scene(const CoarseProblem& given, std::uint64_t seed)
      : problem(given), random(seed), first_sample(seed % 29 * given.length) {
    std::normal_distribution<float> normal(0, std::sqrt(0.5F));
    for (std::size_t i = 0; i < 2 * problem.length; ++i) samples.push_back(normal(random));
    // Three spacings, from a drift that may be of either sign.
    const double first = 2000 * uniform() - 1000;
    for (std::size_t i = 0; i < kRates; ++i) {
      const double drift = 2.999 * problem.spacing() * static_cast<double>(i) / (kRates - 1);
      chirps.push_back(Chirp::of(first + drift, static_cast<double>(problem.length)));
    }
  }

  double uniform() { return std::uniform_real_distribution()(random); }

  // Adds signal(n), as it would be before de-chirping at one of the rates.
  void plant(const auto& signal) {
    const Chirp chirp = chirps[random() % kRates];
    const Samples block = halves_of(samples);
    for (std::size_t n = 0; n < block.size(); ++n) {
      const Complex value = signal(n) * phasor(-chirp.at(first_sample + n));
      block.re[n] += static_cast<float>(value.re);
      block.im[n] += static_cast<float>(value.im);
    }
  }

  // If it sounds only at the block's two ends, its peak is as narrow as any can be.
  void plant_tone(double power, bool only_at_the_ends) {
    const Phase frequency = random();
    const std::size_t part = problem.length / (only_at_the_ends ? 64 : 2);
    const double amplitude =
        std::sqrt(power * static_cast<double>(problem.length)) / static_cast<double>(2 * part);
    plant([&](std::size_t n) {
      return phasor(frequency * n) * (n < part || n >= problem.length - part ? amplitude : 0);
    });
  }

  void plant_echo() {
    std::vector<Complex> waveform(2 * problem.length);
    const double amplitude = 3 * std::pow(static_cast<double>(problem.length), -0.25);
    for (Complex& value : waveform) value = phasor(random()) * amplitude;
    const std::size_t lag = 1 + random() % (problem.length / 4 - 1);
    plant([&](std::size_t n) { return waveform[n] + waveform[n + lag]; });
  }

  [[nodiscard]] std::vector<BlockScores> bounds_by(const planner::Variant<CoarseProblem>& variant,
                                                   BlockScores floors) {
    const Samples block = halves_of(samples);
    std::vector<BlockScores> bounds(kRates);
    std::vector<float> scratch(problem.scratch_size());
    variant.build(problem)->run({block.re, block.im}, first_sample, chirps, floors, bounds,
                                scratch);
    return bounds;
  }

  CoarseProblem problem;
  std::mt19937_64 random;
  std::uint64_t first_sample;
  std::vector<float> samples;
  std::vector<Chirp> chirps;
};

// `bounds_of(scene, floors)` gives the bounds of each variant, by its name.
void expect_true_bounds(const CoarseProblem& problem, std::uint64_t seed, const auto& bounds_of) {
  Scene scene(problem, seed);
  if (seed % 5 > 0) scene.plant_tone(40, seed % 5 > 2);
  if (seed % 3 > 0) scene.plant_echo();
  if (seed % 7 == 0) scene.plant_tone(2 * static_cast<double>(problem.length), false);
  const std::vector<BlockScores> exact = scene.bounds_by(CoarseProblem::variants().front(), {});

  // Each floor lies just under the best score, or else under that of some other rate.
  const auto floor_of = [&](float BlockScores::* score) {
    const BlockScores best = std::ranges::max(exact, {}, score);
    return 0.999F * (seed % 2 == 0 ? best : exact[seed % kRates]).*score;
  };
  const BlockScores floors{floor_of(&BlockScores::spike), floor_of(&BlockScores::autocorr)};
  const auto by_variant = bounds_of(scene, floors);
  ASSERT_FALSE(by_variant.empty());
  for (const auto& [name, bounds] : by_variant) {
    SCOPED_TRACE(fmt::format("{}, seed {}, {}", problem.describe(), seed, name));
    for (std::size_t i = 0; i < kRates; ++i) {
      for (const auto score : {&BlockScores::spike, &BlockScores::autocorr})
        ASSERT_LE(exact[i].*score, 1.0001F * std::max(bounds[i].*score, floors.*score)) << i;
    }
  }
}

}  // namespace ebbwork::kernels
