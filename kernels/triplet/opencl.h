#pragma once

#include "kernels/common/opencl.h"
#include "kernels/triplet/triplet.h"

namespace ebbwork::kernels {

class TripletGpuKernel : public planner::AnyKernel {
public:
  // A hit for each window that holds a triplet, with its bin as the place. There may be one for a
  // window that comes within rounding of it, or that is crowded with peaks.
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
