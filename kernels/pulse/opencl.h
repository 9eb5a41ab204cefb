#pragma once

#include "kernels/common/opencl.h"
#include "kernels/pulse/pulse.h"

namespace ebbwork::kernels {

class PulseGpuKernel : public planner::AnyKernel {
public:
  // Records a hit for each window that scores above both `floor` and 0. The hit's `place` is the
  // bin, and its first figure is the score. `thresholds` has a float for each fold.
  virtual void run(const Spectrograms& batch, BinRange bins, const opencl::Buffer& thresholds,
                   float floor, Hits& hits, Label label) = 0;
};

struct PulseOnGpu : opencl::FamilyOf<PulseProblem, PulseGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
