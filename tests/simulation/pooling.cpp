// Prints, as CSV, how a big host gets through a mixed queue with and without pooling.

#include <fmt/core.h>

#include <array>
#include <numeric>

#include "tests/simulation/host.h"

namespace ebbwork::simulation {
namespace {

// PG0009, PG0395 and PG1327, whose times on one core are about those in docs/performance.md.
constexpr std::array kShortUnits = {Unit{7500, Seconds(4.7e-3)}, Unit{10500, Seconds(3.1e-3)},
                                    Unit{12700, Seconds(2.7e-3)}};
constexpr int kHostCores = 64;
// Made up.
constexpr std::array kHostGpus = {30.0, 4.0};

// For a while, the host loses some cores or its faster GPU.
struct Scenario {
  const char* name = "";
  std::size_t tasks = 0;
  int cores_lost = 0;
  bool gpu_lost = false;
};
constexpr Seconds kUntilTheLoss{15};
constexpr Seconds kLoss{90};

void report(const Scenario& scenario, Arrangement arrangement, const char* arrangement_name) {
  Setup setup{kHostCores, {kHostGpus.begin(), kHostGpus.end()}, arrangement, {}};
  for (std::size_t i = 0; i < scenario.tasks; ++i) {
    setup.queue.push_back(kShortUnits.at(i % kShortUnits.size()));
  }
  Host host(setup);
  host.run_for(kUntilTheLoss);
  if (scenario.cores_lost > 0) host.keep_to(kHostCores - scenario.cores_lost);
  if (scenario.gpu_lost) host.follow("excludeGPU(0)");
  host.run_for(kLoss);
  const Seconds lost = (host.elapsed() - kUntilTheLoss) *
                       (scenario.cores_lost + (scenario.gpu_lost ? kHostGpus[0] : 0));
  host.follow("");
  host.run_for(std::chrono::hours(1));
  if (host.results().size() != scenario.tasks) throw Error("the queue has stalled");

  // A GPU counts as the cores that it is worth.
  Seconds busy{};
  for (const auto& [device, time] : host.busy()) {
    busy += time * (device == dispatcher::kCpu ? 1 : kHostGpus.at(device));
  }
  const Seconds offered =
      host.elapsed() * std::accumulate(kHostGpus.begin(), kHostGpus.end(), 1.0 * kHostCores) - lost;
  fmt::print("{},{},{:.0f},{:.1f},{:.3f},{}\n", scenario.name, arrangement_name,
             static_cast<double>(scenario.tasks) * 3600 / host.elapsed().count(),
             host.results().front().count(), 1 - busy / offered, host.peak_memory_bytes() >> 20);
}

void report_all() {
  fmt::print("scenario,arrangement,tasks_per_hour,first_result_s,idle_share,memory_mib\n");
  for (const Scenario& scenario :
       {Scenario{"long queue", 1000}, Scenario{"tail", 130}, Scenario{"fewer cores", 130, 32},
        Scenario{"GPU excluded", 130, 0, true}}) {
    report(scenario, Arrangement::kSeparate, "separate");
    report(scenario, Arrangement::kGranted, "granted");
    report(scenario, Arrangement::kShared, "shared");
  }
}

}  // namespace
}  // namespace ebbwork::simulation

int main() try { ebbwork::simulation::report_all(); } catch (const std::exception& error) {
  return ebbwork::report_failure("simulate-pooling", error);
}
