// What the fast variants of the coarse search have in common, on a CPU and on a GPU.
#pragma once

#include <vector>

#include "kernels/coarse/coarse.h"

namespace ebbwork::kernels {

// The evenly spaced rates whose spectra are computed. Interval i lies between nodes i and i + 1.
struct Nodes {
  // `chirps` are as for CoarseProblem::Kernel::run().
  Nodes(const CoarseProblem& problem, std::span<const Chirp> chirps);

  [[nodiscard]] std::size_t size() const { return starts.size(); }
  [[nodiscard]] Chirp operator[](std::size_t node) const {
    return {first.per_sample_squared + node * step};
  }

  Chirp first;
  Phase step = 0;
  double drift = 0;  // from one node to the next, in bins
  // Interval i has the chirps from starts[i] up to starts[i + 1].
  std::vector<std::uint32_t> starts;
};

// Finds the greatest power at any frequency, and at any drift within `reach` bins of a spectrum's.
//
// With t running from -1/2 to 1/2 over the block, the transform at frequency f and drift c is the
// sum of y(t) exp(2 pi i (f t + c t^2 / 2)). Its amplitude is band-limited in f and in c. So by
// Bernstein's inequality, at a distance from its peak it keeps cos(pi df) of it, or cos(pi dc / 8).
// Only the few half bins that keep so much of the floor are interpolated on a finer grid.
struct SpikeInterpolation {
  static constexpr std::size_t kTaps = 17;  // half bins, with the one in question in the middle
  static constexpr std::size_t kFrequencies = 8;
  static constexpr std::size_t kDrifts = 4;
  static constexpr std::size_t kPoints = kFrequencies * kDrifts;

  explicit SpikeInterpolation(double reach);

  // The shares of a peak's power that are sure to be left at the nearest half bin, and at the
  // nearest point of the finer grid.
  float at_half_bin;
  float at_point;
  std::vector<float> weights;  // [kTaps][re, im][kPoints]
};

}  // namespace ebbwork::kernels
