#include "src/cli/bench/gpu.h"

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/offline/inputs.h"
#include "src/gpu/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

std::vector<gpu::Tune> requests_for(const device::Gpu& device, const Arguments& args) {
  gpu::Tune request{{}, std::nullopt, transformed(args.kernels, to_lower), args.effort, args.again};
  std::vector<gpu::Tune> requests;
  for (const sdk::App* app : args.apps) {
    if (!app->info().uses_gpus || (app->info().needs_doubles && !device.has_doubles())) continue;
    request.app = app->info().name;
    if (args.files.empty()) requests.push_back(request);
    for (const std::string& unit : args.files) {
      if (&app_for(unit, args.apps) == app)
        requests.emplace_back(request).input = fs::absolute(unit);
    }
  }
  return requests;
}

}  // namespace

void plan_gpu(const device::Gpu& device, const Arguments& args, const fs::path& state_dir,
              const std::function<bool(const gpu::OnTrial&)>& on_trial) {
  const std::vector<gpu::Tune> requests = requests_for(device, args);
  bool stopped = false;
  // A variant that ends the process is rejected, so each new process has one fewer to try.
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
}

}  // namespace ebbwork::cli
