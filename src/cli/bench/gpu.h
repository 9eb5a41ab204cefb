#pragma once

#include <functional>

#include "src/cli/commands.h"
#include "src/gpu/messages.h"

namespace ebbwork::cli {

// Has a GPU's process make the plans that `options` ask for, and store them in `state_dir`.
// `on_trial` returns false to stop it, and then so does this. Throws Error if the GPU fails.
bool plan_gpu(const sdk::Apps& apps, const device::Gpu& device, const BenchOptions& options,
              const fs::path& state_dir, const std::function<bool(const gpu::OnTrial&)>& on_trial);

}  // namespace ebbwork::cli
