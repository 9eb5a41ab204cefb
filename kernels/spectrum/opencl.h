#pragma once

#include "kernels/common/opencl.h"
#include "kernels/spectrum/spectrum.h"

namespace ebbwork::kernels {

// A stretch of a recording on the device, and the drifts to remove from it.
struct Recording {
  opencl::Buffer re;
  opencl::Buffer im;
  std::size_t first_sample = 0;
  opencl::Buffer chirps;  // a Chirp for each pair
};

// De-chirping is part of this family here, since a variant can fuse it into its transform.
class SpectrumGpuKernel : public planner::AnyKernel {
public:
  // Fills `out` for the pairs from `first_pair` on. The recording has out.size samples.
  virtual void run(const Recording& recording, std::size_t first_pair, const Spectrograms& out) = 0;
};

struct SpectrumOnGpu : opencl::FamilyOf<SpectrumProblem, SpectrumGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

void add_clfft_spectrum(SpectrumOnGpu::Variants& variants);

}  // namespace ebbwork::kernels
