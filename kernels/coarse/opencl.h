#pragma once

#include "kernels/coarse/coarse.h"
#include "kernels/common/opencl.h"

namespace ebbwork::kernels {

// Whole blocks of a recording, on the device.
struct Blocks {
  opencl::Buffer re;
  opencl::Buffer im;
  std::size_t count = 0;
  std::size_t first_sample = 0;
};

class CoarseGpuKernel : public planner::AnyKernel {
public:
  // Works like CoarseProblem::Kernel::run(), but each bound holds for all the blocks. It waits for
  // the device.
  virtual std::vector<BlockScores> run(const Blocks& blocks, std::span<const Chirp> chirps,
                                       BlockScores floors) = 0;
};

struct CoarseOnGpu : opencl::FamilyOf<CoarseProblem, CoarseGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::kernels
