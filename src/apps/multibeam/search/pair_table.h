// Which searches run at which chirp rates and FFT lengths. Results depend on the last bit of this
// arithmetic, so its operations keep SETI@home's order and precision.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/coarse/coarse.h"
#include "kernels/common/shapes.h"
#include "kernels/gaussian/gaussian.h"
#include "src/apps/multibeam/unit/header.h"

namespace ebbwork::multibeam {

// One chirp rate with one FFT length: a pass over all the samples.
struct Pair {
  std::int32_t chirp = 0;  // the rate, in quanta
  // A task keeps some 200,000 pairs, so these three share a word.
  std::uint32_t length : 30 = 0;
  bool gaussians : 1 = false;
  bool pulses : 1 = false;

  // It has neither search yet.
  static Pair of(std::int32_t chirp, std::size_t length) {
    return {chirp, static_cast<std::uint32_t>(length) & ((1U << 30) - 1)};
  }

  bool operator==(const Pair&) const = default;
};

struct PairTable {
  double quantum_hz_per_s = 0;
  std::vector<Pair> pairs;  // in the order in which their signals are reported
};

// This is eight times as many as the largest real unit has.
inline constexpr std::size_t kMostPairs = 1'600'000;

// Throws Error if the header's values together make no sense, or more than kMostPairs.
PairTable make_pair_table(const Header& header);

// What all pairs of one FFT length have in common.
struct LengthPlan {
  bool spikes = false;
  bool autocorrs = false;
  bool triplets = false;
  kernels::WindowGrid grid;  // for triplets and pulses
  kernels::GaussianProblem gaussian;
  double drift_per_rate = 0;  // from one chirp rate to the next, in bins over a block
  bool swept = false;         // see sweeps.h

  [[nodiscard]] kernels::CoarseProblem coarse() const { return {grid.bins, autocorrs}; }
};

LengthPlan plan_length(const Settings& settings, std::size_t length);

}  // namespace ebbwork::multibeam
