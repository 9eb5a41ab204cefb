#pragma once

#include "kernels/linalg/linalg.h"
#include "src/planner/opencl/variant.h"

namespace ebbwork::kernels {

// The outputs of Operands, on the device. A buffer that the problem does not use is null.
struct DeviceResults {
  opencl::Buffer results;
  opencl::Buffer vectors;
  opencl::Buffer statuses;
};

// See team.cl.
struct TeamTuning {
  std::size_t team = 0;  // the work-items in a group
  // The steps that one work-item may take in a launch. A step changes one element, and on a GPU it
  // waits about 200 ns for memory.
  std::size_t most_steps = std::size_t{1} << 14;
  bool local = false;  // elimination keeps a matrix in local memory, if it fits
};

class LinalgGpuKernel : public planner::AnyKernel {
public:
  virtual DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                            const opencl::Buffer& sides) = 0;

  // Uploads the operands, runs the kernel, and downloads the results and the statuses. There must
  // be at least one matrix.
  void run_round_trip(const LinalgProblem& problem, const Operands& operands, opencl::Queue& queue);
};

struct LinalgOnGpu : opencl::FamilyOf<LinalgProblem, LinalgGpuKernel> {
  static const Variants& variants();
  // Elimination and QR iteration with any tuning, for tests.
  static Variants variants_with(TeamTuning tuning);
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);

  // Returns the problem that benchmark() runs. It is the representative, with enough matrices to
  // fill the device.
  static Problem benchmarked(const Problem& problem, const device::Gpu& gpu);
};

}  // namespace ebbwork::kernels
