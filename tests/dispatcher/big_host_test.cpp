#include <gtest/gtest.h>

#include <array>

#include "tests/simulation/host.h"

namespace ebbwork::simulation {
namespace {

// A step of PG0009, PG0395 and PG1327, measured on a 2.0 GHz Xeon. The numbers of steps are about
// those of full-length units.
constexpr std::array kLongUnits = {Unit{136000, Seconds(9.9e-3)}, Unit{234000, Seconds(7.2e-3)},
                                   Unit{100000, Seconds(7.6e-3)}};

// The simulation throws if a pool is exceeded. The GPUs are made up.
TEST(SlowBigHost, keeps_256_cores_and_8_unequal_gpus_busy_within_the_pool) {
  simulation::Setup setup{256, {150, 150, 80, 40, 20, 10, 4, 1.5}, Arrangement::kGranted, {}, true};
  for (std::size_t i = 0; i < 1000; ++i) setup.queue.push_back(kLongUnits.at(i % 3));
  for (const char* rules : {"placement = own", "placement = pooled"}) {
    Host host(setup);
    host.follow(rules);
    host.run_for(Seconds(90));
    EXPECT_EQ(host.busy().size(), 9);
    for (const auto& [device, time] : host.busy()) {
      const double busy = time / host.elapsed() / (device == dispatcher::kCpu ? setup.cores : 1);
      EXPECT_GE(busy, 0.95) << rules << ", device " << device;
      EXPECT_LE(busy, 1);
      fmt::print("{}, device {}: {:.1f}% busy\n", rules, device, 100 * busy);
    }
    EXPECT_GT(host.results().size(), 20);
  }
}

}  // namespace
}  // namespace ebbwork::simulation
