// Estimates of how fast devices do arithmetic in double precision, from their makers'
// specifications.
#pragma once

#include "src/device/cpu.h"
#include "src/device/gpu.h"

namespace ebbwork::device {

// See Gpu::double_lanes. `nvidia_capability` is ten times the compute capability, or 0 if the
// device has none.
std::uint32_t estimate_double_lanes(const Gpu& gpu, unsigned nvidia_capability);

// The peak, in fused multiply-adds a second.
inline double double_rate(const Gpu& gpu) {
  return 1e6 * gpu.clock_mhz * gpu.compute_units * gpu.double_lanes;
}

// The same for a typical core with that CPU's instruction set, which has two vector units at 3.5
// GHz.
double double_rate_of_a_core(const Cpu& cpu);

}  // namespace ebbwork::device
