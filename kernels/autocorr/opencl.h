#pragma once

#include "kernels/autocorr/autocorr.h"
#include "kernels/common/opencl.h"

namespace ebbwork::kernels {

class AutocorrGpuKernel : public planner::AnyKernel {
public:
  // Records a hit for each block whose strongest delay is above `floor`. The hit's `place` is the
  // block, and its first figure is that delay's strength.
  virtual void run(const Spectrograms& batch, float floor, Hits& hits, Label label) = 0;
};

struct AutocorrOnGpu : opencl::FamilyOf<AutocorrProblem, AutocorrGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
