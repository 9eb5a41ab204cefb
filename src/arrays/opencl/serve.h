#pragma once

#include <vector>

#include "src/sdk/app.h"

namespace ebbwork::sdk {
class OpenclApp;
}

namespace ebbwork::arrays {

struct AppOnGpu {
  const sdk::App* app;
  const sdk::OpenclApp* own;  // if null, its slices are run by the same runner as on the CPU
};

// The whole of main() in `boinc-ebbwork-gpu`. The arrays that slices use are kept on its GPU.
[[noreturn]] void serve_gpu(const std::vector<AppOnGpu>& apps, int argc, char** argv);

}  // namespace ebbwork::arrays
