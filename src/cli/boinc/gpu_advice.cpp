#include "src/cli/boinc/gpu_advice.h"

#include <algorithm>

#include "src/device/double_rate.h"
#include "src/device/topology.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {
namespace {

// A fit of the period search takes this many times as many operations on a GPU as on a CPU, mostly
// because a GPU has no instruction that divides. docs/asteroids.md has the count.
constexpr double kExtraOperations = 1.3;

std::optional<std::string> warning_about(const device::Gpu& gpu, const sdk::AppInfo& app,
                                         int cores) {
  if (!gpu.has_doubles())
    return fmt::format("{}, so it cannot run {}.", gpu.lack_of_doubles(), app.name);

  const double worth = device::double_rate(gpu) / kExtraOperations /
                       device::double_rate_of_a_core(device::Cpu::this_machine());
  if (worth >= cores) return std::nullopt;
  return fmt::format(
      "{} is slow in double precision, which {} needs. By estimate it does the work of {:.2g} "
      "cores, and this CPU has {}. It still adds to the work done, but may not be worth its power. "
      "`ebbwork check-gpu` measures it.",
      gpu.name, app.name, worth, cores);
}

}  // namespace

std::vector<std::string> warnings_about_doubles(const sdk::AppInfo& app,
                                                const std::vector<Version>& versions) {
  std::vector<std::string> warnings;
  const auto uses_gpu = [](const Version& version) { return !version.gpu_type.empty(); };
  if (!app.needs_doubles || std::ranges::none_of(versions, uses_gpu)) return warnings;
  const gpu::GpuList list = gpu::GpuList::of_this_machine();
  const int cores = device::physical_cores();
  for (const Version& version : versions) {
    if (!uses_gpu(version)) continue;
    bool found = false;
    for (const gpu::GpuList::Entry& entry : list.entries()) {
      const std::optional<device::Gpu>& gpu = entry.device;
      if (!gpu || gpu->is_cpu ||
          (gpu::boinc_type_of(*gpu) != version.gpu_type && gpu->name != version.gpu_type))
        continue;
      found = true;
      if (const auto warning = warning_about(*gpu, app, cores)) warnings.push_back(*warning);
    }
    if (found) continue;
    warnings.push_back(
        fmt::format("OpenCL shows no GPU for the version {}. {} needs double precision, in which "
                    "most consumer cards are slower than a desktop CPU.",
                    version.plan_class, app.name));
  }
  return warnings;
}

}  // namespace ebbwork::cli
