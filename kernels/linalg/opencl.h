#pragma once

#include "kernels/linalg/linalg.h"
#include "src/planner/opencl/variant.h"

namespace ebbwork::kernels {

// As in Operands. One that the problem does not have is null.
struct DeviceResults {
  opencl::Buffer results;
  opencl::Buffer vectors;
  opencl::Buffer statuses;
};

class LinalgGpuKernel : public planner::AnyKernel {
public:
  virtual DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                            const opencl::Buffer& sides) = 0;

  // From the host and back to it, with a status for each of at least one matrix.
  void run_round_trip(const LinalgProblem& problem, const Operands& operands, opencl::Queue& queue);
};

struct LinalgOnGpu : opencl::FamilyOf<LinalgProblem, LinalgGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);

  // What practice() computes: the representative, with enough matrices to fill the device.
  static Problem benchmarked(const Problem& problem, const device::Gpu& gpu);
};

}  // namespace ebbwork::kernels
