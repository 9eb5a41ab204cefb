#pragma once

#include "kernels/common/opencl_arrays.h"
#include "kernels/multiply/multiply.h"

namespace ebbwork::kernels {

class MultiplyGpuKernel : public planner::AnyKernel {
public:
  virtual opencl::Buffer run(ProductShape shape, const opencl::Buffer& a,
                             const opencl::Buffer& b) = 0;
};

struct MultiplyOnGpu : opencl::FamilyOf<MultiplyProblem, MultiplyGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
