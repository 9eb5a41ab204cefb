#pragma once

#include "kernels/common/opencl.h"
#include "kernels/triplet/triplet.h"

namespace ebbwork::kernels {

class TripletGpuKernel : public planner::AnyKernel {
public:
  // Records a hit for each window that holds a triplet, with its bin as the `place`. It may also
  // record one for a window that misses only by a rounding error, or that is crowded with peaks.
  virtual void run(const Spectrograms& batch, BinRange bins, TripletLevels levels, Hits& hits,
                   Label label) = 0;
};

struct TripletOnGpu : opencl::FamilyOf<TripletProblem, TripletGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
