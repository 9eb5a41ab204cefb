#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::gpu {

// Adds the problems that belong to no app.
using ListProblems = void (*)(const device::Gpu&, opencl::ProblemSet&);

// The whole of a GPU process's main(), for the apps that are linked into it. See ../messages.h.
[[noreturn]] void serve(const sdk::OpenclApps& apps, ListProblems list_others, int argc,
                        char** argv);

}  // namespace ebbwork::gpu
