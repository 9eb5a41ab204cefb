#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <vector>

namespace ebbwork::device {

// The Highway targets that the including file is compiled for and this CPU runs, best first. If
// there is only one, the library is not asked: it denies NEON to Arm cores without AES, such as a
// Raspberry Pi 4's, and no kernel needs AES.
static inline std::vector<std::int64_t> runnable_targets() {
  constexpr std::int64_t kCompiled = HWY_TARGETS;
  const std::int64_t supported = HWY_SUPPORTED_TARGETS;
  std::vector<std::int64_t> targets;
  for (std::int64_t bits = supported & kCompiled; bits != 0; bits &= bits - 1) {
    targets.push_back(bits & -bits);
  }
  return targets;
}

}  // namespace ebbwork::device
