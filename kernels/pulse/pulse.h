#pragma once

#include <vector>

#include "kernels/common/shapes.h"
#include "kernels/pulse/folds.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// Scores each window of a spectrogram by how near it comes to holding a pulse.
struct PulseProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // A fold of n terms scores (top / the window's mean - n) / (threshold - n), so 1 is a pulse.
    // A window scores as its best fold, and at least 0. One that does not score over `floor` may
    // be given 0 instead.
    //   power:      [grid.rows][grid.bins], none negative
    //   thresholds: one for each fold, above its n
    //   scores:     [bins.size()][grid.windows()]
    virtual void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
                     float floor, std::span<float> scores) = 0;
  };

  WindowGrid grid;               // with windows of at least kShortestPulseWindow
  std::size_t bins_per_run = 1;  // the usual number; any range of bins may be asked for

  static const planner::Variants<PulseProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] PulseProblem representative() const;
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const PulseProblem&) const = default;
};

// Makes thresholds for checks. A window's score shows only its best fold, so these are set to make
// the folds of one level score best.
std::vector<float> thresholds_favouring(std::size_t level, std::size_t window);

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_pulse_variants(planner::Variants<PulseProblem>& variants);

}  // namespace ebbwork::kernels
