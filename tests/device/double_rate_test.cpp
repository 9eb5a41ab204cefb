#include <gtest/gtest.h>

#include "src/device/double_rate.h"

namespace ebbwork::device {
namespace {

double teraflops(Gpu gpu, unsigned nvidia_capability = 0) {
  gpu.double_lanes = estimate_double_lanes(gpu, nvidia_capability);
  return 2 * double_rate(gpu) / 1e12;
}

Gpu card(std::uint32_t units, std::uint32_t mhz, std::string amd_name = {}) {
  Gpu gpu;
  gpu.vendor_id = amd_name.empty() ? 0x10de : 0x1002;
  gpu.name = std::move(amd_name);
  gpu.compute_units = units;
  gpu.clock_mhz = mhz;
  return gpu;
}

TEST(DoubleRate, estimates_are_the_published_peaks) {
  EXPECT_NEAR(teraflops(card(20, 1733), 61), 0.277, 0.01);                       // GTX 1080
  EXPECT_NEAR(teraflops(card(128, 2520), 89), 1.29, 0.01);                       // RTX 4090
  EXPECT_NEAR(teraflops(card(108, 1410), 80), 9.7, 0.1);                         // A100
  EXPECT_NEAR(teraflops(card(36, 2250, "gfx1030")), 1.30, 0.01);                 // RX 6800 XT
  EXPECT_NEAR(teraflops(card(60, 1750, "gfx906:sramecc-:xnack-")), 3.36, 0.01);  // Radeon VII
  EXPECT_NEAR(teraflops(card(104, 1700, "gfx90a:sramecc+:xnack-")), 22.6, 0.1);  // MI210
}

}  // namespace

}  // namespace ebbwork::device
