#pragma once

#include <limits>
#include <span>

#include "kernels/dechirp/dechirp.h"

namespace ebbwork::kernels {

// What the families `spike` and `autocorr` give for one block at one chirp rate.
struct BlockScores {
  float spike = 0;
  float autocorr = 0;
};

// Bounds one block's scores at many neighbouring chirp rates, from its spectra at a few of them.
struct CoarseProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // A score at chirps[i] is no greater than bounds[i], or than its floor if that is higher. A
    // bound is infinite if so much comes near a floor that it is quicker to search each rate.
    //   block:  [length], from `first_sample` of the recording on
    //   chirps: at least one, in ascending order of their rates
    //   scratch: [scratch_size()]; overwritten
    virtual void run(ConstSamples block, std::uint64_t first_sample, std::span<const Chirp> chirps,
                     BlockScores floors, std::span<BlockScores> bounds,
                     std::span<float> scratch) = 0;
  };

  std::size_t length = 0;  // a power of two
  bool autocorrs = false;  // without them, their bounds are 0

  // The drift between two of the rates whose spectra the fast variants compute, in bins. Each such
  // rate costs about three times what the search of one rate would.
  [[nodiscard]] double spacing() const { return autocorrs ? 2.34 : 3.5; }

  // The FFT's strides are powers of two. This offset keeps the arrays off each other's cache sets.
  static constexpr std::size_t kStagger = 272;
  [[nodiscard]] std::size_t scratch_size() const {
    return (autocorrs ? 10 : 6) * (length + kStagger);
  }

  static const planner::Variants<CoarseProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] CoarseProblem representative() const { return *this; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const CoarseProblem&) const = default;
};

inline constexpr float kUnbounded = std::numeric_limits<float>::infinity();

// A fast variant for a CPU looks closely at no more than this many bins or delays of one spectrum.
inline std::size_t most_looks(std::size_t length) {
  return length / 32;
}

// For checks and benchmarks: the floors of a search that is well under way, and rates that lie half
// a spacing apart.
inline constexpr BlockScores kTypicalFloors{22, 16};
std::vector<Chirp> chirps_over(const CoarseProblem& problem, std::size_t spacings);

// The scores themselves, by the reference kernels.
BlockScores exact_scores(const CoarseProblem& problem, ConstSamples block,
                         std::uint64_t first_sample, Chirp chirp);

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_coarse_variants(planner::Variants<CoarseProblem>& variants);

// How much further a tone drifts within one block at rate `to` than at rate `from`, in bins.
inline double drift_between(Chirp from, Chirp to, std::size_t length) {
  const auto step = static_cast<std::int64_t>(to.per_sample_squared - from.per_sample_squared);
  return static_cast<double>(step) * 0x1p-63 * static_cast<double>(length * length);
}

}  // namespace ebbwork::kernels
