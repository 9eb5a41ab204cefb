#pragma once

#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// The power spectra of consecutive blocks of samples, with no window and no scaling:
//   power[b][k] = |sum over n of blocks[b][n] exp(+2 pi i n k / length)|^2
struct SpectrumProblem {
  class Kernel : public planner::AnyKernel {
  public:
    //   blocks: [any number][length]; overwritten
    //   power:  the same shape
    virtual void run(Samples blocks, std::span<float> power) = 0;
  };

  std::size_t length = 0;  // a power of two

  static const planner::Variants<SpectrumProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] SpectrumProblem representative() const { return *this; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const SpectrumProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_spectrum_variants(planner::Variants<SpectrumProblem>& variants);

}  // namespace ebbwork::kernels
