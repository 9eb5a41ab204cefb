// Estimates of how fast GPUs do arithmetic in double precision, from their makers' specifications.
#pragma once

#include "src/device/gpu.h"

namespace ebbwork::device {

// See Gpu::double_lanes. `nvidia_capability` is ten times the compute capability, or 0 if the
// device has none.
std::uint32_t estimate_double_lanes(const Gpu& gpu, unsigned nvidia_capability);

// The peak, in fused multiply-adds a second.
inline double double_rate(const Gpu& gpu) {
  return 1e6 * gpu.clock_mhz * gpu.compute_units * gpu.double_lanes;
}

}  // namespace ebbwork::device
