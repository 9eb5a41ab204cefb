#pragma once

#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// Measures how far the strongest bin of each spectrum stands out from the rest.
struct SpikeProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // peaks[b] = the greatest of power[b][1...], over the mean of all of power[b]; 0 for silence.
    //   power: [peaks.size()][length], none negative
    virtual void run(std::span<const float> power, std::span<float> peaks) = 0;
  };

  std::size_t length = 0;  // at least 2

  static const planner::Variants<SpikeProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] SpikeProblem representative() const { return *this; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const SpikeProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_spike_variants(planner::Variants<SpikeProblem>& variants);

}  // namespace ebbwork::kernels
