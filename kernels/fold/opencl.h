#pragma once

#include "kernels/common/opencl_arrays.h"
#include "kernels/fold/fold.h"

namespace ebbwork::kernels {

class FoldGpuKernel : public planner::AnyKernel {
public:
  // Combines the elements with `combine`, which need only be associative. If it is null, adds them.
  virtual opencl::Buffer run(const opencl::Buffer& values, std::size_t size,
                             const OperatorText* combine) = 0;
};

struct FoldOnGpu : opencl::FamilyOf<FoldProblem, FoldGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
