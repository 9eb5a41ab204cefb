#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "src/device/cpu.h"
#include "src/planner/family_members.h"

namespace ebbwork::planner {

// One way to compute the problems of a kernel family.
template <class Problem>
struct Variant {
  std::string algorithm;
  device::SimdTarget target = device::SimdTarget::kNone;

  // Wisdom about one revision says nothing about another.
  int revision = 1;

  // A guess at the running time, where the family's reference is 1. Nothing means "does not apply
  // to this problem", which is an answer, not an error.
  std::optional<double> (*estimate)(const Problem&) = nullptr;

  // Only for problems that `estimate` accepts.
  std::unique_ptr<typename Problem::Kernel> (*build)(const Problem&) = nullptr;

  [[nodiscard]] std::string name() const {
    if (target == device::SimdTarget::kNone) return algorithm;
    return algorithm + '/' + std::string(device::name_of(target));
  }
};

template <class Problem>
using Variants = std::vector<Variant<Problem>>;

// A kernel family is known by its problem type, which is a shape with these members:
//
//   Kernel              The interface of the kernels that compute it.
//   variants()          Those kernels. The first is the reference, which accepts every problem.
//   describe()          The family's name, a space, and the sizes that decide which is fastest.
//   representative()    The problem that stands for this one and its like, in trials and wisdom.
//   run_checks(kernel)  The kernel's CheckResults for random and awkward inputs. It throws Error if
//                       the kernel strays from its buffers.
//   benchmark(kernel)   A Benchmark, which the kernel outlives.
template <class T>
concept Family =
    std::totally_ordered<T> && std::is_trivially_copyable_v<T> && requires(const T problem) {
      typename T::Kernel;
      { T::variants() } -> std::same_as<const Variants<T>&>;
      { problem.describe() } -> std::same_as<std::string>;
    };

template <Family Problem>
std::string key_of(const Problem& problem) {
  return representative_of(problem).describe();
}

inline std::string_view family_of(std::string_view key) {
  return key.substr(0, key.find(' '));
}

// Describes a kernel class that has a static `estimate` and `kRevision`, and is constructed from a
// problem.
template <class Problem, class Kernel>
Variant<Problem> variant_of(const char* algorithm,
                            device::SimdTarget target = device::SimdTarget::kNone) {
  return {algorithm, target, Kernel::kRevision, &Kernel::estimate,
          [](const Problem& problem) -> std::unique_ptr<typename Problem::Kernel> {
            return std::make_unique<Kernel>(problem);
          }};
}

}  // namespace ebbwork::planner
