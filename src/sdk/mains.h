// The whole of each executable's main(), for the apps that are linked into it. ebbwork_add_app()
// writes the calls.
#pragma once

#include <vector>

namespace ebbwork::sdk {
class App;
class OpenclApp;

// The first is the default.
using Apps = std::vector<const App*>;
}  // namespace ebbwork::sdk

namespace ebbwork::cli {
struct OwnCommands;

int execute(const sdk::Apps& apps, int argc, char** argv, const OwnCommands* own = nullptr);
}  // namespace ebbwork::cli

namespace ebbwork::dispatcher {
// Serves the socket that a stub made for it until it has had no stub for a few seconds, then ends
// the process.
[[noreturn]] void serve(const sdk::Apps& apps, int argc, char** argv);
}  // namespace ebbwork::dispatcher

namespace ebbwork::arrays {
struct AppOnGpu {
  const sdk::App* app;
  const sdk::OpenclApp* own;  // if null, its slices are run by the same runner as on the CPU
};

// A GPU's process, with the arrays of its slices on that GPU.
[[noreturn]] void serve_gpu(const std::vector<AppOnGpu>& apps, int argc, char** argv);
}  // namespace ebbwork::arrays
