#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ebbwork::device {

// An instruction set that Highway compiles for, as one of its target bits.
enum class SimdTarget : std::int64_t { kNone = 0 };  // NOLINT(performance-enum-size)

std::string_view name_of(SimdTarget target);

// A kind of processor core, as far as the choice of kernels cares.
struct Cpu {
  std::vector<SimdTarget> targets;  // best first

  static Cpu this_machine();

  // Every CPU runs SimdTarget::kNone, which is plain C++.
  [[nodiscard]] bool runs(SimdTarget target) const;

  // An older model, whose best instruction set is `target`.
  [[nodiscard]] Cpu up_to(SimdTarget target) const;
};

// The cores that this process's affinity mask allows.
int usable_cores();

}  // namespace ebbwork::device
