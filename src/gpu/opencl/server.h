#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::gpu {

// The whole of a GPU process's main(), for the apps that are linked into it. See ../messages.h.
[[noreturn]] void serve(const sdk::OpenclApps& apps, int argc, char** argv);

}  // namespace ebbwork::gpu
