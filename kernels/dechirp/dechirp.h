#pragma once

#include "kernels/common/exact_maths.h"
#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// The phase of a linear frequency drift, 0.5 * rate * t^2 turns. It reaches 6e5 turns, so it is
// kept in fixed point, where the fraction of a turn stays exact without any need for doubles.
struct Chirp {
  Phase per_sample_squared = 0;

  static Chirp of(double rate_hz_per_s, double sample_rate_hz);

  [[nodiscard]] Phase at(std::uint64_t sample) const {
    return per_sample_squared * sample * sample;
  }
};

// Removes a drift, so that a drifting tone lands in one bin of a spectrum.
struct DechirpProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // out[i] = in[i] * phasor(chirp.at(first_sample + i)), within 1e-5 of its magnitude.
    //   in, out: [count]; must not overlap
    virtual void run(ConstSamples in, std::uint64_t first_sample, Chirp chirp, Samples out) = 0;
  };

  std::size_t count = 0;

  static const planner::Variants<DechirpProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] DechirpProblem representative() const { return *this; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const DechirpProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_dechirp_variants(planner::Variants<DechirpProblem>& variants);

}  // namespace ebbwork::kernels
