// The kernel family `fit` on an OpenCL device, where one call makes many fits.
#pragma once

#include "src/apps/period_search/fit/fit.h"
#include "src/sdk/opencl.h"

namespace ebbwork::period_search {

// The arrays of an Observations, as they are, on the device.
struct DeviceObservations {
  Observations on_host;
  opencl::Buffer curves;
  opencl::Buffer batches;
};

class FitGpuKernel : public planner::AnyKernel {
public:
  // Makes a fit from each of `starts`, which take the place of settings.start. A fit's result does
  // not depend on the others.
  virtual std::vector<FitResult> run(const DeviceObservations& observations,
                                     const FitSettings& settings,
                                     std::span<const Parameters> starts) = 0;
};

struct FitOnGpu : opencl::FamilyOf<FitProblem, FitGpuKernel> {
  static const Variants& variants();
  static planner::CheckResults run_checks(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue);
  static planner::Benchmark benchmark(const Problem& problem, Kernel& kernel, opencl::Queue& queue);
};

}  // namespace ebbwork::period_search
