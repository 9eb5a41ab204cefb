#pragma once

#include "src/planner/opencl/variant.h"

namespace ebbwork::arrays {

// Adds problems of arrays and of batches, enough to reach every OpenCL variant of their families.
// No app lists these, since arrays plan whatever they meet.
void list_problems(const device::Gpu& gpu, opencl::ProblemSet& problems);

}  // namespace ebbwork::arrays
