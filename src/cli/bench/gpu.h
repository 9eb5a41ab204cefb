#pragma once

#include <functional>

#include "src/cli/commands.h"
#include "src/cli/offline/progress.h"
#include "src/gpu/messages.h"

namespace ebbwork::cli {

// The requests for the plans that `args` ask for.
std::vector<gpu::Tune> tuning_requests(const device::Gpu& device, const Arguments& args);

struct GpuPlanning {
  std::vector<std::string> failures;  // each has ended one request, with its later problems untried
  bool stopped = false;
};

// Has a GPU's process make those plans, and store them in `state_dir`. It asks `should_stop` a few
// times a second.
GpuPlanning plan_gpu(const device::Gpu& device, std::span<const gpu::Tune> requests,
                     const fs::path& state_dir, ProgressDisplay& display,
                     const std::function<bool()>& should_stop);

}  // namespace ebbwork::cli
