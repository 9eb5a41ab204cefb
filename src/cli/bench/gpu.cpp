#include "src/cli/bench/gpu.h"

#include "src/base/text.h"
#include "src/cli/offline/inputs.h"
#include "src/gpu/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

std::vector<gpu::Tune> requests_for(const sdk::Apps& apps, const device::Gpu& device,
                                    const BenchOptions& options) {
  gpu::Tune request{{}, std::nullopt, {}, options.effort, options.again};
  for (const std::string& family : options.kernels) request.families.push_back(to_lower(family));
  std::vector<gpu::Tune> requests;
  for (const sdk::App* app : apps) {
    if (!app->info().uses_gpus || (app->info().needs_doubles && !device.has_doubles())) continue;
    request.app = app->info().name;
    if (options.units.empty()) requests.push_back(request);
    for (const std::string& unit : options.units) {
      if (&app_for(unit, apps) == app) requests.emplace_back(request).input = fs::absolute(unit);
    }
  }
  return requests;
}

}  // namespace

bool plan_gpu(const sdk::Apps& apps, const device::Gpu& device, const BenchOptions& options,
              const fs::path& state_dir, const std::function<bool(const gpu::OnTrial&)>& on_trial) {
  const std::vector<gpu::Tune> requests = requests_for(apps, device, options);
  bool stopped = false;
  // Each new process has one variant fewer to try.
  for (auto request = requests.begin(); request != requests.end() && !stopped;) {
    gpu::Process process(sibling_executable(protocol::kGpuProcessName), device, state_dir);
    try {
      for (; request != requests.end(); ++request) {
        process.tune(*request, [&](const gpu::OnTrial& trial) {
          stopped |= !on_trial(trial);
          if (stopped) process.kill();
        });
      }
    } catch (const gpu::ProcessFailed& failure) {
      if (failure.cause != gpu::ErrorReply::Cause::kVariant && !stopped) throw;
    }
  }
  return !stopped;
}

}  // namespace ebbwork::cli
