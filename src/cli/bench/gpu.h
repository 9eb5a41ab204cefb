#pragma once

#include <functional>

#include "src/cli/commands.h"
#include "src/gpu/messages.h"

namespace ebbwork::cli {

// Has a GPU's process make the plans that `args` ask for, and store them in `state_dir`.
// `on_trial` returns false to stop it. Throws Error if the GPU fails.
void plan_gpu(const device::Gpu& device, const Arguments& args, const fs::path& state_dir,
              const std::function<bool(const gpu::OnTrial&)>& on_trial);

}  // namespace ebbwork::cli
