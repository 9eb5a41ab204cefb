#pragma once

#include "kernels/common/opencl.h"
#include "kernels/gaussian/gaussian.h"

namespace ebbwork::kernels {

class GaussianGpuKernel : public planner::AnyKernel {
public:
  // Records a hit for each fit of bins 1 and up that is within `limits`. fit_of() decodes it.
  virtual void run(const Spectrograms& batch, const GaussianLimits& limits, Hits& hits,
                   Label label) = 0;
};

struct GaussianOnGpu : opencl::FamilyOf<GaussianProblem, GaussianGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

inline GaussianFit fit_of(const Hit& hit) {
  return {hit.place, hit.index, hit.figures[0], hit.figures[1], hit.figures[2]};
}

}  // namespace ebbwork::kernels
