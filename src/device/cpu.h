#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace ebbwork::device {

// An instruction set that Highway compiles for, as one of its target bits.
enum class SimdTarget : std::int64_t { kNone = 0 };  // NOLINT(performance-enum-size)

std::string_view name_of(SimdTarget target);

// A kind of processor core, as far as the choice of kernels cares.
struct Cpu {
  std::vector<SimdTarget> targets;  // best first
  std::string model = {};
  std::string kind = {};        // empty if the machine has only one
  std::vector<int> cores = {};  // the usable ones, by the system's numbers, in order

  // It treats all usable cores as one kind. It leaves out targets that are wider than the one that
  // the variable EBBWORK_SIMD names, and throws InputError if the CPU lacks that one.
  static Cpu this_machine();

  // The model, the kind and the targets. Timings carry over between CPUs that have the same.
  [[nodiscard]] std::string identity() const;

  // Such as "AMD EPYC with AVX2".
  [[nodiscard]] std::string describe() const;

  // Every CPU runs SimdTarget::kNone, which is plain C++.
  [[nodiscard]] bool runs(SimdTarget target) const;

  // An older model, whose best instruction set is `target`.
  [[nodiscard]] Cpu up_to(SimdTarget target) const;

  static auto fields(auto& self) {
    return std::tie(self.targets, self.model, self.kind, self.cores);
  }
};

// The cores that this process's affinity mask allows, or its CPU quota, rounded up, if that is
// less.
int usable_cores();

}  // namespace ebbwork::device
