#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ebbwork/device/cpu.h"

namespace ebbwork::planner {

// One way to compute the problems of a kernel family.
template <class Problem>
struct Variant {
  std::string algorithm;
  device::SimdTarget target = device::SimdTarget::kNone;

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

// A kernel family is known by its problem type: a shape, the interface of the kernels that compute
// it, and their variants. The first variant is the reference, which accepts every problem.
template <class T>
concept Family = std::totally_ordered<T> && requires {
  typename T::Kernel;
  { T::variants() } -> std::same_as<const Variants<T>&>;
};

// Describes a kernel class that has a static `estimate` and is constructed from a problem.
template <class Problem, class Kernel>
Variant<Problem> variant_of(const char* algorithm,
                            device::SimdTarget target = device::SimdTarget::kNone) {
  return {algorithm, target, &Kernel::estimate,
          [](const Problem& problem) -> std::unique_ptr<typename Problem::Kernel> {
            return std::make_unique<Kernel>(problem);
          }};
}

}  // namespace ebbwork::planner
