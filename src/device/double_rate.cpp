#include "src/device/double_rate.h"

namespace ebbwork::device {
namespace {

// Only the chips for data centres have many lanes.
std::uint32_t nvidia_lanes(unsigned capability) {
  if (capability == 90 || capability == 100) return 64;
  if (capability == 60 || capability == 70 || capability == 80) return 32;
  if (capability < 50) return 8;
  return capability < 70 ? 4 : 2;
}

// ROCm names a device by its architecture, as in "gfx90a:sramecc+:xnack-". From gfx10 on, it counts
// two compute units as one.
std::uint32_t amd_lanes(std::string_view name) {
  const std::string_view chip = name.substr(0, name.find(':'));
  if (is_among(chip, "gfx90a gfx940 gfx941 gfx942 gfx950")) return 64;
  if (chip == "gfx908") return 32;
  if (chip == "gfx906") return 16;
  return chip.starts_with("gfx10") ? 8 : 4;
}

}  // namespace

std::uint32_t estimate_double_lanes(const Gpu& gpu, unsigned nvidia_capability) {
  constexpr std::uint32_t kAmd = 0x1002;
  if (nvidia_capability > 0) return nvidia_lanes(nvidia_capability);
  if (gpu.vendor_id == kAmd && !gpu.is_cpu) return amd_lanes(gpu.name);
  // That is so for the execution units of Intel's integrated GPUs, and errs on the slow side for
  // the rest.
  return Gpu().double_lanes;
}

double double_rate_of_a_core(const Cpu& cpu) {
  const std::string_view simd = name_of(cpu.targets.front());
  if (simd.starts_with("AVX3")) return 2 * 3.5e9 * 8;
  return 2 * 3.5e9 * (simd == "AVX2" ? 4 : 2);
}

}  // namespace ebbwork::device
