#include "src/cli/bench/gpu.h"

#include <future>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/offline/inputs.h"
#include "src/gpu/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {

std::vector<gpu::Tune> tuning_requests(const device::Gpu& device, const Arguments& args) {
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

GpuPlanning plan_gpu(const device::Gpu& device, std::span<const gpu::Tune> requests,
                     const fs::path& state_dir, ProgressDisplay& display,
                     const std::function<bool()>& should_stop) {
  GpuPlanning outcome;
  std::size_t done = 0;
  const auto show = [&](const gpu::OnTrial& trial) {
    const double fraction =
        (static_cast<double>(done) + trial.fraction) / static_cast<double>(requests.size());
    if (!trial.problem.empty())
      display.update(fraction, fraction, device.name + ": " + trial.problem);
  };
  // A variant that ends the process is rejected, so each new process has one fewer to try.
  while (done < requests.size() && !outcome.stopped) {
    try {
      gpu::Process process(sibling_executable(protocol::kGpuProcessName), device, state_dir);
      // A trial can hang for minutes, so another thread waits for it.
      std::future<void> tuning = std::async(std::launch::async, [&] {
        for (; done < requests.size(); ++done) process.tune(requests[done], show);
      });
      while (!outcome.stopped && tuning.wait_for(Seconds(0.1)) != std::future_status::ready)
        outcome.stopped = should_stop();
      outcome.stopped ? process.kill() : tuning.get();
    } catch (const Error& error) {
      const auto* const failure = dynamic_cast<const gpu::ProcessFailed*>(&error);
      if (failure != nullptr && failure->cause == gpu::ErrorReply::Cause::kVariant) continue;
      const std::string& app = requests[done++].app;
      outcome.failures.push_back(fmt::format("{}: {}", app.empty() ? "arrays" : app, error.what()));
    }
  }
  return outcome;
}

}  // namespace ebbwork::cli
