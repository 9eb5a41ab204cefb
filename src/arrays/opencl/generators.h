#pragma once

#include "src/arrays/batch_operations.h"
#include "src/device/opencl/kernel_cache.h"

namespace ebbwork::arrays {

// Runs a user's generator. `given` may be null. Throws Error, with the generator's name, if that
// does not compile.
opencl::Buffer run_generator(opencl::KernelCache& kernels, const detail::Filling& filling,
                             const opencl::Buffer& given);

}  // namespace ebbwork::arrays
