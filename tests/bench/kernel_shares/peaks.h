#pragma once

#include "src/device/cpu.h"

namespace ebbwork::bench {

// The best that one core does, of several tries.
struct Peaks {
  double operations_per_s = 0;  // fused multiply-adds of floats
  double bytes_per_s = 0;       // in reading a unit's 8 MiB of samples again and again
};

Peaks measure_peaks(device::SimdTarget target);

}  // namespace ebbwork::bench
