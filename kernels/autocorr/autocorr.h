#pragma once

#include <vector>

#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// SETI@home's autocorrelation, which is the squared cosine transform of a power spectrum:
//   a[d] = (sum over k of power[k] cos(pi (k + 1/2) d / length))^2      d < length / 2
// It is scaled so that the sum of a is `length`, and is all zeros for silence. It gives the same
// bits on every machine.
std::vector<float> exact_autocorrelation(std::span<const float> power);

// Measures how far the strongest delay of that autocorrelation stands out from the rest.
struct AutocorrProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Returns the greatest of a[1...].
    //   power:   [length]
    //   scratch: [length]; the caller provides it, since memory already in the cache is fastest
    virtual float run(std::span<const float> power, Samples scratch) = 0;
  };

  std::size_t length = 0;  // a power of two, at least 4

  static const planner::Variants<AutocorrProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] AutocorrProblem representative() const { return *this; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const AutocorrProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_autocorr_variants(planner::Variants<AutocorrProblem>& variants);

}  // namespace ebbwork::kernels
