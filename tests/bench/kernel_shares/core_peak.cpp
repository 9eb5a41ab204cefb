// Prints how many fused multiply-adds of doubles one core can do in a second.

#include <fmt/core.h>

#include "tests/bench/kernel_shares/peaks.h"

int main() {
  using namespace ebbwork;
  const bench::Peaks peaks = bench::measure_peaks(device::Cpu::this_machine().targets.front());
  // A vector holds half as many doubles as floats.
  fmt::print("{}\n", peaks.operations_per_s / 2);
}
