#pragma once

#include "kernels/common/opencl.h"
#include "kernels/spike/spike.h"

namespace ebbwork::kernels {

class SpikeGpuKernel : public planner::AnyKernel {
public:
  // Records a hit for each block whose peak is above `floor`. The hit's `place` is the block, and
  // its first figure is the peak.
  virtual void run(const Spectrograms& batch, float floor, Hits& hits, Label label) = 0;
};

struct SpikeOnGpu : opencl::FamilyOf<SpikeProblem, SpikeGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

// The search of spike.cl, which also serves autocorrelations.
class PeakFinder {
public:
  struct Tuning {
    enum class Merge : std::uint8_t { kLocalMemory, kPtx, kSubGroups };

    std::size_t items = 0;
    Merge merge = Merge::kLocalMemory;
  };

  PeakFinder(opencl::Queue& queue, std::size_t length, Tuning tuning);

  // Works like SpikeGpuKernel::run(), but multiplies each peak by `scale`.
  void run(const Spectrograms& values, float scale, float floor, Hits& hits, Label label);

private:
  opencl::Queue* queue_;
  std::size_t length_;
  opencl::Kernel kernel_;
};

}  // namespace ebbwork::kernels
