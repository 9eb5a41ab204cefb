#pragma once

#include <memory>

#include "src/arrays/gpu.h"
#include "src/base/error.h"

namespace ebbwork::test {

// The first device that OpenCL has. Cards without a driver have numbers too.
inline std::unique_ptr<arrays::Gpu> first_opencl_device(arrays::Use use = arrays::Use::kAlways) {
  for (int number = 0;; ++number) {
    try {
      return std::make_unique<arrays::Gpu>(number, use);
    } catch (const InputError&) {
      if (number == 15) throw;
    }
  }
}

}  // namespace ebbwork::test
