#pragma once

#include "kernels/common/opencl_arrays.h"
#include "kernels/sort/sort.h"

namespace ebbwork::kernels {

class SortGpuKernel : public planner::AnyKernel {
public:
  // Sorts stably by `before`, with NaNs last. If `before` is null, the order is the CPU kernels'.
  virtual opencl::Buffer run(const opencl::Buffer& values, std::size_t size,
                             const OperatorText* before) = 0;
};

struct SortOnGpu : opencl::FamilyOf<SortProblem, SortGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
